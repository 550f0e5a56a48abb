import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { AppError } from '@renderhall/errors';

/** Where a step's programs run, and what stops them. */
export type Workspace = {
  dir: string;
  /** Outlives the step. Fontconfig keeps its index here when it cannot write beside the fonts. */
  cacheDir: string;
  threads: number;
  signal: AbortSignal;
};

/** A listener that throws stops the program, and its error is the run's. */
export type RunOptions = {
  /** Gets each line of standard output, and says whether it shows progress. */
  onOutput?: (line: string) => boolean;
  onLog?: (line: string) => void;
  env?: Record<string, string>;
  stallMs?: number;
};

type Program = 'ffmpeg' | 'ffprobe' | 'pango-view' | 'rsvg-convert' | 'fc-list' | 'fc-scan' | 'flite';

export const STALL_MS = 300_000;
/** Enough for an 8K encode, and for the others to hold the largest still. */
const MEMORY_GIB = { ffmpeg: 16, other: 4 };
const MOST_OUTPUT_CHARACTERS = 16e6;
const LOG_LINES_KEPT = 12;
const NO_FAULT = /\[info\]|not on whitelist 'none'/;

/** A program ran and gave up. Whether a source or the server is at fault is for the caller to say. */
export class ProgramFailed extends AppError {
  constructor(
    program: Program,
    readonly log: string[],
  ) {
    super('RENDER_FAILED', `${program} failed: ${log.slice(-3).map(plain).join(' ')}`, { cause: log.join('\n') });
  }
}

/** A log line without its memory addresses and file locations. */
export function plain(line: string): string {
  return line
    .slice(0, 1000)
    .replaceAll(/\[[^\]]*\] ?/g, '')
    .replaceAll(/(?:http:\/)?\/\S+\/\S+/g, 'the file')
    .slice(0, 200);
}

/**
 * The one place that starts a program. It gets no shell and none of the server's settings, has a cap on its memory,
 * yields to the servers on the same machine, and dies with the worker.
 */
export async function run(
  program: Program,
  args: string[],
  workspace: Workspace,
  options: RunOptions = {},
): Promise<void> {
  const { dir, cacheDir, signal } = workspace;
  signal.throwIfAborted();
  const memory = MEMORY_GIB[program === 'ffmpeg' ? program : 'other'] * 1024 ** 3;
  const guards = ['--pdeathsig', 'KILL', 'prlimit', `--data=${memory}`, '--core=0', 'nice', '-n', '5'];
  const child = spawn('setpriv', [...guards, program, ...args], {
    cwd: dir,
    env: { PATH: process.env.PATH, LC_ALL: 'C.UTF-8', XDG_CACHE_HOME: cacheDir, ...options.env },
    stdio: ['ignore', 'pipe', 'pipe'],
    // Its own process group, so that Ctrl-C reaches only the worker, which then hands the step back.
    detached: true,
  });
  const stopped = new AbortController();
  const stop = (reason: unknown) => {
    stopped.abort(reason);
    child.kill('SIGKILL');
  };
  const onAbort = () => stop(signal.reason);
  const onStall = () => stop(new AppError('RENDER_FAILED', `${program} stopped making progress.`));
  const watchdog = setTimeout(onStall, options.stallMs ?? STALL_MS);
  signal.addEventListener('abort', onAbort);

  const log: string[] = [];
  eachLine(child.stdout, stop, (line) => options.onOutput?.(line) && watchdog.refresh());
  eachLine(child.stderr, stop, (line) => {
    options.onLog?.(line);
    if (NO_FAULT.test(line)) return;
    if (line.includes('No space left on device')) throw diskFull();
    if (log.push(line.slice(0, 500)) > LOG_LINES_KEPT) log.shift();
  });

  const [code, killedBy] = await once(child, 'close').finally(() => {
    clearTimeout(watchdog);
    signal.removeEventListener('abort', onAbort);
  });
  signal.throwIfAborted();
  stopped.signal.throwIfAborted();
  if (killedBy) throw new AppError('RENDER_FAILED', `${program} was ended by ${killedBy}. It may need more memory.`);
  // These two are the guards' own way of saying that the program is not installed.
  if (code === 126 || code === 127) throw new Error(log.join('\n'));
  if (code !== 0) throw new ProgramFailed(program, log);
}

/** An error in an event listener would otherwise end the worker. */
function eachLine(stream: Readable, onError: (error: unknown) => void, listener: (line: string) => unknown): void {
  createInterface(stream).on('line', (line) => {
    try {
      listener(line);
    } catch (error) {
      onError(error);
    }
  });
}

export function diskFull(): AppError {
  return new AppError('DISK_FULL', 'The worker’s scratch disk is too full for this job.');
}

export async function outputOf(
  program: Program,
  args: string[],
  workspace: Workspace,
  options?: RunOptions,
): Promise<string> {
  const lines: string[] = [];
  let size = 0;
  const onOutput = (line: string) => {
    if ((size += line.length) > MOST_OUTPUT_CHARACTERS) throw new ProgramFailed(program, ['Its report has no end.']);
    return lines.push(line) > 0;
  };
  await run(program, args, workspace, { ...options, onOutput });
  return lines.join('\n');
}

export async function ffmpegVersion(workspace: Workspace): Promise<string> {
  return (await outputOf('ffmpeg', ['-version'], workspace)).split(' ', 3).join(' ');
}
