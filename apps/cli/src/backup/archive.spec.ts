import { globSync, mkdirSync, mkdtempDisposableSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, it } from '@jest/globals';
import { Settings } from '@renderhall/config';
import * as fc from 'fast-check';
import { Archive } from './archive.js';

const MANIFEST = { serviceId: 'ours', takenAt: 'now', dump: 'database-2.dump', objects: [] };
const entryOf = (key) => ({ key, size: 0, sha256: null });

function archiveWith(...files) {
  const folder = mkdtempDisposableSync(join(tmpdir(), 'renderhall-[archive]-'));
  const archive = Object.assign(new Archive(folder.path), { [Symbol.dispose]: () => folder.remove() });
  for (const file of files.map((name) => archive.path(name))) {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, '');
  }
  return archive;
}

it('reads a manifest whose paths all stay in the folder, or says that it is damaged', async () => {
  using archive = archiveWith();
  const path = fc
    .array(fc.constantFrom('..', '.', '', 'a', 'a.b', '\0', 'database-1.dump'))
    .map((all) => all.join('/'));
  const manifest = fc.oneof(
    path.map((key) => JSON.stringify({ ...MANIFEST, objects: [entryOf(key)] })),
    path.map((dump) => JSON.stringify({ ...MANIFEST, dump })),
    fc.nat(60).map((length) => JSON.stringify(MANIFEST).slice(0, length)),
    fc.json(),
  );
  await fc.assert(
    fc.property(manifest, (text) => {
      writeFileSync(archive.path('manifest.json'), text);
      let read;
      try {
        read = archive.readManifest();
      } catch (error) {
        return expect(error.message).toContain('manifest.json is damaged');
      }
      for (const name of [read.dump, ...read.objects.map(({ key }) => `objects/${key}`)]) {
        expect(archive.path(name)).toBe(`${archive.folder}/${name}`);
      }
    }),
    { seed: 1, numRuns: 300 },
  );
});

it('gives back any secret that the settings allow', async () => {
  using archive = archiveWith();
  const secrets = fc
    .array(fc.constantFrom(...'a1 #"\'`$=\\né\n'.split('')), { minLength: 1, maxLength: 6 })
    .map((characters) => Settings.shape.RENDERHALL_API_KEY.safeParse(characters.join('')).data)
    .filter(Boolean);
  await fc.assert(
    fc.property(secrets, (secret) => {
      archive.writeSecrets({ firstKey: secret, secret });
      expect({ ...archive.readSecrets() }).toEqual({ RENDERHALL_API_KEY: secret, RENDERHALL_SECRET: secret });
    }),
    { seed: 1, numRuns: 50 },
  );
});

it('removes what a backup that was cut short left, and nothing else', () => {
  const kept = ['database-2.dump', 'database-notes.dump', 'objects/outputs/a'];
  using archive = archiveWith(...kept, 'database-1.dump', 'objects/outputs/b', 'objects/outputs/c.new');
  archive.refuseIfForeign('ours');
  archive.commit({ ...MANIFEST, objects: [entryOf('outputs/a')] });
  expect(globSync(['*.dump', 'objects/*/*'], { cwd: archive.folder }).toSorted()).toEqual(kept);
});

it('is not written over another service’s backup, or over other files', () => {
  using archive = archiveWith('objects/mine');
  expect(() => archive.refuseIfForeign('ours')).toThrow('is no backup');
  archive.commit(MANIFEST);
  expect(() => archive.refuseIfForeign('theirs')).toThrow('a backup of another service');
});
