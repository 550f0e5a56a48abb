import { mkdtempDisposableSync, readdirSync, readlinkSync, existsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PassThrough, Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { setImmediate as tick } from 'node:timers/promises';
import { afterAll, afterEach, expect, it, jest } from '@jest/globals';
import * as fc from 'fast-check';
import { MemoryBudget } from './memory-budget.js';
import { Spool } from './spool.js';

const folder = mkdtempDisposableSync(join(tmpdir(), 'renderhall-spool-'));
afterAll(() => folder.remove());
afterEach(() => void jest.useRealTimers());

const openFiles = () =>
  readdirSync('/proc/self/fd')
    .map((fd) => `/proc/self/fd/${fd}`)
    .filter((link) => existsSync(link) && readlinkSync(link).startsWith(folder.path));

function spareBlocks(memory) {
  const blocks = [];
  for (let block; (block = memory.borrow());) blocks.push(block);
  memory.giveBack(blocks);
  return blocks.length;
}

async function partsOf(spool, source, partBytes, size) {
  const parts = [];
  await spool.forEachPart(source, { partBytes, leastBytes: size, mostBytes: size }, async (part) => {
    const [first, again] = [await buffer(part.open()), await buffer(part.open())];
    expect([again, part.size]).toEqual([first, first.length]);
    parts.push(first);
  });
  return parts;
}

it('cuts rival streams into equal parts within any budget, and then holds nothing', async () => {
  const stream = fc.array(
    fc.uint8Array().map((bytes) => Buffer.from(bytes)),
    { maxLength: 5 },
  );
  const small = fc.integer({ min: 1, max: 9 });
  await fc.assert(
    fc.asyncProperty(
      fc.array(stream, { maxLength: 4 }),
      small,
      small,
      fc.nat(6),
      async (streams, part, block, count) => {
        const memory = new MemoryBudget(block, count);
        const spool = new Spool(folder.path, memory);
        async function check(chunks) {
          const whole = Buffer.concat(chunks);
          const parts = await partsOf(spool, Readable.from(chunks), part, whole.length);
          expect(parts.slice(0, -1).filter(({ length }) => length !== part)).toEqual([]);
          expect(Buffer.concat(parts)).toEqual(whole);
        }
        await Promise.all(streams.map(check));
        expect([spareBlocks(memory), openFiles(), readdirSync(folder.path)]).toEqual([count, [], []]);
      },
    ),
    { seed: 1, numRuns: 40 },
  );
});

it('takes memory back from a sender that stalls, and keeps its bytes', async () => {
  jest.useFakeTimers({ doNotFake: ['nextTick', 'setImmediate', 'queueMicrotask'] });
  const memory = new MemoryBudget(2, 2);
  const source = new PassThrough();
  const parts = partsOf(new Spool(folder.path, memory), source, 10, 5);
  source.write('abc');
  while (spareBlocks(memory) > 0) await tick();
  jest.runOnlyPendingTimers();
  while (spareBlocks(memory) < 2) await tick();
  source.end('de');
  expect(String(await parts)).toBe('abcde');
});

it.each(['the sender', 'the bucket'])('frees memory and disk when %s fails', async (culprit) => {
  const memory = new MemoryBudget(4, 1);
  async function* source() {
    yield Buffer.from('abcdefg');
    if (culprit === 'the sender') throw new Error(culprit);
  }
  const cut = { partBytes: 4, leastBytes: 0, mostBytes: 9 };
  const save = () => tick().then(() => Promise.reject(new Error('the bucket')));
  await expect(new Spool(folder.path, memory).forEachPart(source(), cut, save)).rejects.toThrow(culprit);
  expect([spareBlocks(memory), openFiles()]).toEqual([1, []]);
});

it('reads no more than two parts ahead of the bucket', async () => {
  let read = 0;
  async function* source() {
    while (++read <= 20) yield Buffer.from('x');
  }
  let saved = 0;
  await new Spool(folder.path).forEachPart(source(), { partBytes: 4, leastBytes: 20, mostBytes: 20 }, async () => {
    await tick();
    expect(read).toBeLessThanOrEqual((saved++ + 2) * 4 + 1);
  });
  expect(saved).toBe(5);
});

it.each([
  [100, 3],
  [2, 1],
])('with %s blocks of memory, saves %s parts at once', async (blocks, wanted) => {
  let [saving, most] = [0, 0];
  const cut = { partBytes: 4, leastBytes: 40, mostBytes: 40, atOnce: 3 };
  const source = Readable.from([Buffer.alloc(40)]);
  await new Spool(folder.path, new MemoryBudget(4, blocks)).forEachPart(source, cut, async () => {
    most = Math.max(most, (saving += 1));
    await tick();
    saving -= 1;
  });
  expect([most, saving]).toEqual([wanted, 0]);
});
