import { execFileSync } from 'node:child_process';
import { randomFillSync } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from '../support/index.js';

function save(name, bytes) {
  const path = join(tempFolder(), name);
  writeFileSync(path, bytes);
  return { name, path, bytes };
}

/** The header of a WAV of `size` bytes in all. Whatever follows it is sound, so any bytes make real media. */
export function wavHeader(size) {
  const header = Buffer.from(
    '52494646ffffffff57415645666d7420100000000100020080bb000000ee02000400100064617461ffffffff',
    'hex',
  );
  if (size < 2 ** 32) header.writeUInt32LE(size - 8, 4);
  if (size < 2 ** 32) header.writeUInt32LE(size - header.length, 40);
  return header;
}

export function noise(size, name = 'noise.wav') {
  const bytes = randomFillSync(Buffer.alloc(size));
  wavHeader(size).copy(bytes);
  return save(name, bytes);
}

/** Two seconds of 160x90 video with sound. */
export function clip() {
  const path = join(tempFolder(), 'take.mp4');
  const inputs = ['testsrc2=s=160x90:d=2', 'sine=d=2'].flatMap((source) => ['-f', 'lavfi', '-i', source]);
  execFileSync('ffmpeg', ['-v', 'error', ...inputs, '-pix_fmt', 'yuv420p', path]);
  return { name: 'take.mp4', path, bytes: readFileSync(path) };
}

export function secondsOf(bytes) {
  const args = ['-v', 'error', '-show_entries', 'format=duration', '-of', 'csv=p=0', save('output', bytes).path];
  return Number(execFileSync('ffprobe', args));
}
