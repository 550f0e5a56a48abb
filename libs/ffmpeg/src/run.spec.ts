import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, it } from '@jest/globals';
import { sourceInput } from './input.js';
import { run } from './run.js';

const dir = mkdtempSync(join(tmpdir(), 'renderhall-run-'));
afterAll(() => rmSync(dir, { recursive: true }));

const workspace = (signal = new AbortController().signal) => ({ dir, cacheDir: dir, threads: 1, signal });
const ENDLESS = ['-v', 'error', '-re', '-f', 'lavfi', '-i', 'anullsrc', '-f', 'null', '-'];

it('stops a program that makes no progress', async () => {
  await expect(run('ffmpeg', ENDLESS, workspace(), { stallMs: 200 })).rejects.toThrow(
    'ffmpeg stopped making progress.',
  );
});

it('stops a program when its signal fires', async () => {
  await expect(run('ffmpeg', ENDLESS, workspace(AbortSignal.timeout(200)))).rejects.toMatchObject({
    name: 'TimeoutError',
  });
});

it('gives a program none of the server’s settings, and a cap on its memory', async () => {
  process.env.S3_SECRET_ACCESS_KEY = 'not-for-ffmpeg';
  const copy = (name) =>
    run(
      'ffmpeg',
      ['-f', 'data', '-i', `/proc/self/${name}`, '-map', '0', '-c', 'copy', '-f', 'data', name],
      workspace(),
    );
  await Promise.all([copy('environ'), copy('limits')]);
  const names = readFileSync(join(dir, 'environ'), 'utf8').match(/\w+(?==)/g);
  expect(names).toEqual(['PATH', 'LC_ALL', 'XDG_CACHE_HOME']);
  expect(readFileSync(join(dir, 'limits'), 'utf8')).toMatch(/Max data size +\d+/);
});

it('reports a full disk as that', async () => {
  const args = ['-y', '-f', 'lavfi', '-i', 'anullsrc=d=5', '-f', 'wav', '/dev/full'];
  await expect(run('ffmpeg', args, workspace())).rejects.toMatchObject({ code: 'DISK_FULL' });
});

it('lets no caller’s file open another', async () => {
  await run('ffmpeg', ['-f', 'lavfi', '-i', 'anullsrc=d=1', 'other.wav'], workspace());
  const location = join(dir, 'list');
  writeFileSync(location, 'ffconcat version 1.0\nfile other.wav\n');
  await run('ffprobe', [location], workspace());
  await expect(run('ffprobe', sourceInput({ name: 'list', location }), workspace())).rejects.toThrow(
    'not on whitelist',
  );
});
