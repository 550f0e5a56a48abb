import { globSync, readFileSync } from 'node:fs';
import { expect, it } from '@jest/globals';

it('every message in docs/troubleshooting.md is one that the code gives', () => {
  const paths = globSync(['{apps,libs}/*/src/**/*.ts', 'scripts/*.js']).filter((path) => !path.includes('.spec.'));
  const source = paths.map((path) => readFileSync(path, 'utf8')).join();
  const messages = readFileSync('docs/troubleshooting.md', 'utf8').match(/(?<=^\| `)[^`]+/gm);
  expect(messages.length).toBeGreaterThan(20);
  expect(messages.filter((message) => !source.includes(message))).toEqual([]);
});
