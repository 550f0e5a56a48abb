import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, it } from '@jest/globals';
import { probe } from './probe.js';

const dir = mkdtempSync(join(tmpdir(), 'renderhall-probe-'));
afterAll(() => rmSync(dir, { recursive: true }));

const location = join(dir, 'file');
const probeIt = (videoPixels = 1e6) =>
  probe(
    { name: 'clip.mp4', location },
    { videoPixels, stillPixels: 1e6 },
    { dir, cacheDir: dir, threads: 1, signal: new AbortController().signal },
  );
const makeClip = () =>
  execFileSync('ffmpeg', ['-v', 'error', '-y', '-f', 'lavfi', '-i', 'color=s=64x48:d=0.2', '-f', 'mp4', location]);

it('remembers an old x264’s version, which the decoder needs after a seek', async () => {
  makeClip();
  expect((await probeIt()).media.picture.decoding).not.toContain('-x264_build');
  writeFileSync(location, readFileSync(location, 'latin1').replace(/core \d{3}/, 'core 142'), 'latin1');
  expect((await probeIt()).media.picture.decoding.slice(-2)).toEqual(['-x264_build', '142']);
});

it('refuses a picture over the limit, by name', async () => {
  makeClip();
  await expect(probeIt(3000)).rejects.toThrow('clip.mp4 is 64x48, and the limit is 3000 pixels.');
});
