import { expect, it } from '@jest/globals';
import * as fc from 'fast-check';
import { mkdirSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { tempFolder } from '../../../../libs/mcp-files/src/testing/loopback.js';
import { pathFrom } from '../client/local-sources.js';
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

it('allows no spelling of a path, through links or otherwise, that ends at a hidden or an outside file', async () => {
  const root = realpathSync(await tempFolder());
  const project = join(root, 'project');
  mkdirSync(join(project, '.hidden'), { recursive: true });
  mkdirSync(join(project, 'clips'));
  for (const folder of [root, join(project, '.hidden')]) writeFileSync(join(folder, 'take'), 'private');
  for (const folder of [project, join(project, 'clips')]) writeFileSync(join(folder, 'take'), 'shared');
  symlinkSync(root, join(project, 'up'));
  symlinkSync('.hidden', join(project, 'shown'));
  const folders = new Folders({}, project);

  const step = fc.constantFrom('..', '.', '', 'project', 'clips', '.hidden', 'up', 'shown', '\0');
  const read = new Set();
  await fc.assert(
    fc.asyncProperty(fc.array(step, { maxLength: 4 }), async (steps) => {
      const file = await folders.open(pathFrom(project, ['.', ...steps, 'take'].join('/')), {}).catch(() => undefined);
      if (file) read.add(`${readFileSync(file.path, 'utf8')}: ${folders.allows(file.path)}`);
    }),
    { seed: 1, numRuns: 500 },
  );
  expect(read).toEqual(new Set(['shared: true', 'private: false']));
});
