import { execFileSync } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import { createReadStream, createWriteStream, readFileSync } from 'node:fs';
import { pipeline } from 'node:stream/promises';

export async function timed<T>(work: () => T | Promise<T>): Promise<[seconds: number, result: T]> {
  const start = performance.now();
  const result = await work();
  return [(performance.now() - start) / 1000, result];
}

export function ffmpeg(...args: (string | string[])[]): void {
  execFileSync('ffmpeg', ['-nostdin', '-v', 'error', '-y', ...args.flat()], { stdio: 'inherit' });
}

export async function sha256Of(path: string): Promise<string> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(path, { highWaterMark: 1 << 20 }), hash);
  return hash.digest('hex');
}

function read(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}

/** The most memory that a process has ever held, in MB, as the kernel counts it. */
export const peakMegabytes = (pid: number | string): number =>
  Number(/VmHWM:\s+(\d+)/.exec(read(`/proc/${pid}/status`))?.[1] ?? 0) * 0.001_024;

/** Samples a worker's programs twenty times a second, until it is disposed of, for the largest peak among them. */
export function watchChildren(pid: number) {
  const watch = { megabytes: 0, [Symbol.dispose]: () => clearInterval(timer) };
  const timer = setInterval(() => {
    const children = read(`/proc/${pid}/task/${pid}/children`).split(' ').filter(Boolean);
    watch.megabytes = Math.max(watch.megabytes, ...children.map(peakMegabytes));
  }, 50);
  return watch;
}

/** Prints rows as a Markdown table, each as soon as it is known. */
export function table(...columns: string[]): (...cells: (string | number)[]) => void {
  const print = (...cells: (string | number)[]) => console.log(`| ${cells.join(' | ')} |`);
  print(...columns);
  print(...columns.map(() => '---'));
  return print;
}

/** Runs a round several times, and gives the median of each of its figures. */
export async function medians<Figures extends Record<string, number>>(
  round: () => Promise<Figures>,
  rounds = Number(process.env.ROUNDS ?? 3),
): Promise<Figures> {
  const all: Figures[] = [];
  while (all.length < rounds) all.push(await round());
  return Object.fromEntries(Object.keys(all[0]!).map((key) => [key, median(all.map((each) => each[key]!))])) as Figures;
}

/** A file that does not compress. */
export async function writeNoise(path: string, size: number, start?: Buffer): Promise<string> {
  await pipeline(function* () {
    for (let at = 0; at < size; at += 1e6) {
      const chunk = randomBytes(Math.min(1e6, size - at));
      if (at === 0) start?.copy(chunk);
      yield chunk;
    }
  }, createWriteStream(path));
  return path;
}

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1]! + sorted[sorted.length >> 1]!) / 2;
}
