import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { LocalFile } from '@renderhall/mcp-files';
import { clip, noise } from '../e2e/mcp-media.js';
import { tempFolder } from '../support/folders.js';

/** A call, and how its job must end: with so many outputs of this length, or with this error. */
export type Order = {
  tool: string;
  args: Record<string, unknown>;
  outputs?: number;
  duration?: number;
  error?: string;
  isCancelled?: boolean;
};

/** Makes a mix of jobs, each unlike the others, so that the cache does not do their work. */
export async function orders(count: number, random: () => number): Promise<Order[]> {
  const broken = join(tempFolder(), 'broken.mp4');
  writeFileSync(broken, noise(50_000).bytes.subarray(100));
  // The sound is over 5 MiB, so it goes up and comes out in parts.
  const [take, sound, junk] = await Promise.all(
    [clip().path, noise(5_760_044).path, broken].map((path) => LocalFile.open(path)),
  );
  const fades = (n, width, scenes) => ({
    width,
    height: (width * 9) / 16,
    scenes: Array.from({ length: scenes }, (_, index) => ({
      background: `rgb(${n % 256},${n >> 8},${index * 40})`,
      duration: 2,
      transition: index > 0 ? { duration: 1 } : undefined,
    })),
  });
  const kinds: [weight: number, (n: number) => Order][] = [
    [30, (n) => ({ tool: 'render', args: { timeline: fades(n, 160, 2) }, outputs: 1, duration: 3 })],
    // Large enough to be shared among workers.
    [4, (n) => ({ tool: 'render', args: { timeline: fades(n, 1280, 6) }, outputs: 1, duration: 7 })],
    [4, (n) => ({ tool: 'render', args: { timeline: fades(n, 640, 6) }, outputs: 1, duration: 7, isCancelled: true })],
    [
      30,
      (n) => {
        const outputs = [{ width: 32 + 2 * (n % 60) }, { format: 'mp3' }];
        return {
          tool: 'transcode',
          args: { source: 'take.mp4', files: [take], to: 1, outputs },
          outputs: 2,
          duration: 1,
        };
      },
    ],
    [
      8,
      (n) => {
        const args = { source: 'noise.wav', files: [sound], from: n / 1000, outputs: [{ format: 'wav' }] };
        return { tool: 'transcode', args, outputs: 1, duration: 30 - n / 1000 };
      },
    ],
    [8, (n) => ({ tool: 'speak', args: { text: `This is number ${n}.` }, outputs: 1 })],
    [4, () => ({ tool: 'inspect_media', args: { source: 'take.mp4', files: [take], at: [1] }, outputs: 1 })],
    [6, () => ({ tool: 'add_media', args: { files: [take, sound] }, outputs: 2 })],
    [6, () => ({ tool: 'transcode', args: { source: 'broken.mp4', files: [junk] }, error: 'MEDIA_UNREADABLE' })],
  ];
  const weighted = kinds.flatMap(([weight, make]) => Array(weight).fill(make));
  return Array.from({ length: count }, (_, n) => weighted[Math.floor(random() * weighted.length)](n));
}
