import { mkdtemp, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { refuseOverLimit } from '@renderhall/timeline';
import { oversizeIn, unreadable } from './faults.js';
import type { Graph } from './graph.js';
import { plain, ProgramFailed, run, type Workspace } from './run.js';

export type FfmpegOptions = {
  /** The seconds of output written so far. */
  onProgress?: (seconds: number) => void;
  /** Gets what filters report. */
  onReport?: (line: string) => void;
  /** Whether ffmpeg may mend jumps in timestamps. Graphs that trim by timestamp need them untouched. */
  mendTimestamps?: boolean;
  stallMs?: number;
};

/** An output that is thrown away, for what its filters report. */
export const NOWHERE = ['-f', 'null', '-'];
/** Keeps the inputs' tags and chapters out of an output. */
export const UNTAGGED = ['-map_metadata', '-1', '-map_chapters', '-1'];

const DECODING_FAULT =
  /^\[[va]ist#(\d+):.*(?:corrupt decoded frame|Error submitting packet|Decoding error|Decode error rate|no decoder found)/;
/** ffmpeg's listing of its inputs, which has their tags in it. Those could read like any report. */
const LISTING = /^\[info\]/;

/** A folder of its own for one command, so that commands can run side by side. */
export async function subfolder(workspace: Workspace): Promise<Workspace> {
  return { ...workspace, dir: await mkdtemp(join(workspace.dir, 'run-')) };
}

/** Runs a graph in the workspace's folder. Gives the names of the sources that did not decode cleanly. */
export async function ffmpeg(
  graph: Graph,
  outputs: string[],
  workspace: Workspace,
  options: FfmpegOptions = {},
): Promise<string[]> {
  const script = graph.toString();
  const files = [...graph.files, ['graph', script] as const];
  await Promise.all(files.map(([name, content]) => writeFile(join(workspace.dir, name), content)));
  const args = [
    ['-nostdin', '-hide_banner', '-nostats', '-y', '-loglevel', options.onReport ? 'level+info' : 'level+warning'],
    ['-progress', 'pipe:1', '-stats_period', '0.25', ...(options.mendTimestamps ? [] : ['-copyts'])],
    ...graph.inputs.map((input) => ['-threads', String(workspace.threads), ...input.args]),
    script ? ['-filter_complex_threads', String(workspace.threads), '-/filter_complex', 'graph'] : [],
    outputs,
  ].flat();

  const damaged = new Map<string, string>();
  let oversize: string | undefined;
  const onLog = (line: string) => {
    if (LISTING.test(line)) return;
    options.onReport?.(line);
    oversize ??= oversizeIn(line);
    const name = graph.inputs[Number(DECODING_FAULT.exec(line)?.[1])]?.name;
    if (name && oversize) refuseOverLimit(`${name} grows to ${oversize} midway, which is over the limit on pixels.`);
    if (name) damaged.set(name, plain(line));
  };
  const seen = new Map<string, string>();
  const onOutput = (line: string) => {
    const [key = '', value = ''] = line.split('=');
    if (!['frame', 'total_size', 'out_time_us'].includes(key) || seen.get(key) === value) return false;
    seen.set(key, value);
    if (key === 'out_time_us' && Number(value) > 0) options.onProgress?.(Number(value) / 1e6);
    return true;
  };
  try {
    await run('ffmpeg', args, workspace, { onOutput, onLog, stallMs: options.stallMs });
  } catch (error) {
    const [fault] = damaged;
    throw fault && error instanceof ProgramFailed ? unreadable(fault[0], `it cannot be decoded (${fault[1]}).`) : error;
  }
  return [...damaged.keys()];
}
