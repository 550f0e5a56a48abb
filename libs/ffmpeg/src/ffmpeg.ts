import { mkdtemp, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { AppError } from '@renderhall/errors';
import type { Graph } from './graph.js';
import { plain, ProgramFailed, run, type Workspace } from './run.js';

export type FfmpegOptions = {
  /** The seconds of output written so far. */
  onProgress?: (seconds: number) => void;
  /** Gets what filters report. */
  onReport?: (line: string) => void;
  /** Whether ffmpeg may mend jumps in timestamps. Graphs that trim by timestamp need them untouched. */
  mendTimestamps?: boolean;
};

const DECODING_FAULT =
  /\[[va]ist#(\d+):.*(corrupt decoded frame|Error submitting packet|Decoding error|Decode error rate)/;

/** A folder of its own for one command, so that commands can run side by side. */
export async function subfolder(workspace: Workspace): Promise<Workspace> {
  return { ...workspace, dir: await mkdtemp(join(workspace.dir, 'run-')) };
}

export function unreadable(name: string, cause: string): AppError {
  return new AppError('MEDIA_UNREADABLE', `${name} cannot be read: ${cause}`);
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
  const onLog = (line: string) => {
    options.onReport?.(line);
    const name = graph.inputs[Number(DECODING_FAULT.exec(line)?.[1])]?.name;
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
    await run('ffmpeg', args, workspace, { onOutput, onLog });
  } catch (error) {
    const [fault] = damaged;
    throw fault && error instanceof ProgramFailed ? unreadable(fault[0], `it is damaged (${fault[1]}).`) : error;
  }
  return [...damaged.keys()];
}
