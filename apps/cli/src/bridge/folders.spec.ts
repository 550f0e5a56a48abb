import { expect, it } from '@jest/globals';
import { realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { tempFolder } from '../../../../libs/mcp-files/src/testing/loopback.js';
import { Folders } from './folders.js';

it('allows nothing by default when a host starts it in the root or the home folder', () => {
  for (const cwd of ['/', realpathSync(homedir())]) expect(new Folders({}, cwd).allowed).toEqual([]);
});

it('allows the folders given and no other: not the working one, the output or a neighbour with a longer name', async () => {
  const [cwd, footage, output] = await Promise.all([tempFolder(), tempFolder(), tempFolder()]);
  const folders = new Folders({ allow: [footage], output }, cwd);
  const allowed = [footage, cwd, output, `${footage}-2`].filter((folder) => folders.allows(join(folder, 'take.mov')));
  expect(allowed).toEqual([footage]);
  expect(() => new Folders({ allow: ['missing'] }, cwd)).toThrow('is not a folder');
});

it('keeps the stack’s keys out, even inside an allowed folder', async () => {
  const cwd = await tempFolder();
  process.env.RENDERHALL_HOME = join(cwd, 'stack');
  const folders = new Folders({}, cwd);
  delete process.env.RENDERHALL_HOME;
  expect(['take.mov', 'stack/secrets/api-key'].map((path) => folders.allows(join(cwd, path)))).toEqual([true, false]);
});
