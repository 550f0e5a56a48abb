import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, it } from '@jest/globals';
import * as fc from 'fast-check';
import { damaged, fuzz, refused, unlessRefused } from '../../../timeline/src/testing/fuzz.js';
import { recordOf, setsIn, unite } from './avcc.js';
import { parameterSetsOf, writeParameterSets } from './parameter-sets.js';

const dir = mkdtempSync(join(tmpdir(), 'renderhall-sets-'));
afterAll(() => rmSync(dir, { recursive: true }));

const path = join(dir, 'piece.mp4');
execFileSync('ffmpeg', ['-v', 'error', '-f', 'lavfi', '-i', 'color=s=16x16:d=0.04', path]);
const piece = readFileSync(path);

/** A set that starts with these bytes, and then with its id as an Exp-Golomb number. */
function setOf(head: number[], id: number, tail: Uint8Array) {
  const bits = (id + 1).toString(2);
  const code = Number.parseInt(('0'.repeat(bits.length - 1) + bits).padEnd(24, '1'), 2);
  return Buffer.from([...head, code >> 16, code >> 8, code, ...tail]);
}

it('keeps one set for each id, reads them back, and refuses two that clash', async () => {
  const ids = (most) => fc.uniqueArray(fc.nat(most), { minLength: 1 });
  await fuzz(
    fc.property(ids(31), ids(255), fc.uint8Array({ maxLength: 400, size: 'max' }), (sequences, pictures, tail) => {
      const sets = [
        ...sequences.map((id) => setOf([0x67, 100, 0, 40], id, tail)),
        ...pictures.map((id) => setOf([0x68], id, tail)),
      ];
      expect(Buffer.concat(setsIn(recordOf(unite([...sets, ...sets])))).equals(Buffer.concat(sets))).toBe(true);
      expect(() => unite([...sets, setOf([0x68], pictures[0], Uint8Array.of(...tail, 1))])).toThrow('clash');
    }),
    50,
  );
});

it('reads a damaged record as sets that it can write again, or refuses it', async () => {
  await fuzz(
    fc.property(damaged(recordOf(await parameterSetsOf(path))), (record) => {
      const sets = unlessRefused(() => unite(setsIn(record)));
      if (sets) expect(setsIn(recordOf(sets))).toEqual(sets);
    }),
  );
});

it('rewrites a damaged file so that it reads back, or refuses it', async () => {
  await fuzz(
    fc.asyncProperty(damaged(piece), async (bytes) => {
      writeFileSync(path, bytes);
      const own = await parameterSetsOf(path).catch(refused);
      if (!own) return;
      const sets = [...own, setOf([0x68], 7, Uint8Array.of())];
      await writeParameterSets(path, sets);
      expect(await parameterSetsOf(path)).toEqual(sets);
    }),
    100,
  );
});
