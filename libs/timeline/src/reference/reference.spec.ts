import { readFileSync, writeFileSync } from 'node:fs';
import { expect, it } from '@jest/globals';
import { parseArguments, RenderRequest } from '../index.js';
import { reference } from './reference.js';

it('docs/reference.md is what the schemas give', () => {
  if (process.env.WRITE_DOCS) writeFileSync('docs/reference.md', reference());
  expect(readFileSync('docs/reference.md', 'utf8')).toBe(reference());
});

it('every timeline and scene in the guide and the README is valid', () => {
  const text = ['docs/authoring.md', 'README.md'].map((path) => readFileSync(path, 'utf8')).join();
  const blocks = [...text.matchAll(/```json\n(.*?)```/gs)].map(([, block]) => JSON.parse(block));
  const requests = blocks.map((block) =>
    block.timeline ? block : { timeline: block.scenes ? block : { scenes: [block] } },
  );
  expect(requests.map((request) => parseArguments(RenderRequest, request)).length).toBeGreaterThan(8);
});
