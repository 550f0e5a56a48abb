import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { AppError } from '@renderhall/errors';
import { FRAMES_ENCODED_OF_A_HOLD, type Segment } from '@renderhall/timeline';
import { ffmpeg } from '../ffmpeg.js';
import { Graph } from '../graph.js';
import { ownInput } from '../input.js';
import type { Workspace } from '../run.js';
import { inMov } from './encoders.js';

// x264 takes milliseconds to find that a frame is the same as the last. So only two frames of a picture that stands
// still are encoded: a keyframe, and one that skips every block. That one is then repeated under new numbers.

const START_CODE = Buffer.from([0, 0, 1]);
const HEAD_BYTES = 4;
/**
 * The bits that start the second frame (ITU-T H.264, 7.3.3): a P slice that others refer to, and its parameter set,
 * whose id is 0 or 7. Then its frame number, 1, and its place in the order of fields, 2, which so show their widths.
 */
const SECOND_FRAME = /^(0\d\d00001100110(?:1|0001000))(0{3,}1)(0{2,}10)(\d*)$/;

const bitsOf = (value: number, width: number) => (value % 2 ** width).toString(2).padStart(width, '0');

/** Lengthens a raw H.264 stream of two frames. */
function lengthened(stream: Buffer, frames: number): Buffer {
  const at = stream.lastIndexOf(START_CODE) + START_CODE.length;
  const head = bitsOf(stream.readUInt32BE(at), HEAD_BYTES * 8);
  const [, before, number, order, after] = SECOND_FRAME.exec(head) ?? [];
  if (!number || !order) throw new AppError('CHECK_FAILED', 'The second frame of a hold cannot be repeated.');
  const repeats = Array.from({ length: frames - FRAMES_ENCODED_OF_A_HOLD }, (_, index) => {
    const frame = FRAMES_ENCODED_OF_A_HOLD + index;
    const renumbered = Buffer.alloc(HEAD_BYTES);
    const bits = `${before}${bitsOf(frame, number.length)}${bitsOf(2 * frame, order.length)}${after}`;
    renumbered.writeUInt32BE(Number.parseInt(bits, 2));
    return [START_CODE, renumbered, stream.subarray(at + HEAD_BYTES)];
  });
  return Buffer.concat([stream, ...repeats.flat()]);
}

/** Replaces each named file of two raw frames with its whole segment. */
export async function finishHolds(holds: (Segment & { name: string })[], workspace: Workspace): Promise<void> {
  if (holds.length === 0) return;
  const graph = new Graph();
  const outputs = [];
  for (const { name, frames, rate } of holds) {
    const path = join(workspace.dir, name);
    await writeFile(`${path}.raw`, lengthened(await readFile(path), frames));
    const input = graph.input(ownInput(`${name}.raw`, ['-f', 'h264', '-fpsprobesize', '0', '-analyzeduration', '1']));
    const tick = `${rate.den}/${rate.num}/TB`;
    const timed = `setts=ts=round(N*${tick}):duration=round(${tick})`;
    outputs.push('-map', String(input), '-c', 'copy', '-bsf', `remove_extra,${timed}`, ...inMov(rate), name);
  }
  await ffmpeg(graph, outputs, workspace);
}
