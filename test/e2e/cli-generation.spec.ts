import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { runCli } from '../support/cli.js';
import { sharedStack } from '../support/index.js';
import { folder, photo, write } from './media/support/make.js';
import { probe } from './media/support/measure.js';

let stack;
let renderhall;
beforeAll(async () => {
  stack = sharedStack();
  const { url, apiKey } = await stack.newAccount();
  renderhall = (...args) => runCli(args, { RENDERHALL_URL: url, RENDERHALL_API_KEY: apiKey }, folder);
});
afterAll(() => stack.stop());

it('lists the voices, and reads a file into the format that its output is named for', async () => {
  expect((await renderhall('list-models', 'male')).stdout).toMatch(
    /^draft-female +speech +free +A draft voice.*\ndraft-male /,
  );
  const { code, stderr } = await renderhall(
    'speak',
    write('note.md', '# Hi\n\nThere.'),
    '--voice',
    'draft-male',
    '-o',
    'note.m4b',
  );
  expect([code, stderr]).toEqual([0, expect.stringContaining('draft-male is a draft voice')]);
  expect(probe(join(folder, 'note.m4b')).chapters).toHaveLength(1);
});

it('renders variants from a CSV, and sends the local files that its cells name', async () => {
  photo();
  write('rows.csv', 'photo\nhalves\nabsent\n');
  write('card.json', JSON.stringify({ scenes: [{ source: '{{photo}}.png', fit: 'cover' }], width: 64 }));
  const { code, stderr } = await renderhall(
    'render',
    'card.json',
    '--variants',
    'rows.csv',
    '--format',
    'jpg',
    '-o',
    'cards',
  );
  expect([code, stderr]).toEqual([0, expect.stringContaining('Row 2 failed: scenes[0].source names absent.png')]);
  expect(readdirSync(join(folder, 'cards'))).toEqual(['card-1.jpg', 'manifest.csv']);
});
