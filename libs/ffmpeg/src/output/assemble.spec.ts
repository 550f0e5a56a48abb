import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, it } from '@jest/globals';
import { assemble } from './assemble.js';
import { subtitleFile } from './subtitles.js';

const dir = mkdtempSync(join(tmpdir(), 'renderhall-assemble-'));
afterAll(() => rmSync(dir, { recursive: true }));

const print = (program, args) => String(execFileSync(program, ['-v', 'error', ...args.split(' ')], { cwd: dir }));

it('keeps captions and chapters in their places in an MP4 that lasts a day', async () => {
  print('ffmpeg', '-f lavfi -i color=s=16x16:r=1/3600:d=86400 -bf 0 piece.mp4');
  print('ffmpeg', '-f lavfi -i sine=d=0.1:r=48000 sound.m4a');
  const cues = [1, 3000, 86_399].map((start) => ({ start, end: start + 1, text: 'Hi' }));
  const chapters = [
    { start: 0, end: 80_000, title: 'Day' },
    { start: 80_000, end: 86_400, title: 'Night' },
  ];
  const path = await assemble(
    { format: 'mp4', tracks: [{ segments: [{ frames: 24 }] }], cues, tags: {} },
    { tracks: [[join(dir, 'piece.mp4')]], soundtrack: join(dir, 'sound.m4a') },
    { rate: { num: 1, den: 3600 }, frames: 24, duration: 86_400, chapters },
    { dir, cacheDir: dir, threads: 1, signal: new AbortController().signal },
  );
  expect(print('ffmpeg', `-i ${path} -f srt -`).trim()).toBe(subtitleFile(cues, 'srt').trim());
  expect(print('ffprobe', `-of csv=p=0 -show_entries chapter=start_time:chapter_tags=title ${path}`)).toBe(
    '0.000000,Day\n80000.000000,Night\n',
  );
});
