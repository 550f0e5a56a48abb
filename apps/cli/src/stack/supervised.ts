import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Home } from './home.js';

export type Program = {
  name: string;
  command: string[];
  /** A command that the program runs under, such as one that changes its user. */
  wrapper?: string[];
  cwd: string;
  env?: NodeJS.ProcessEnv;
  stopSignal?: NodeJS.Signals;
  /** Resolves if the program is ready for work, and rejects if it is not yet. */
  probe: () => Promise<unknown>;
};

export const GRACE_MS = 20_000;
const MAX_LOG_BYTES = 20e6;

/** One process of the stack, with its log and pid file. It is started again whenever it dies, until `stop`. */
export class Supervised {
  readonly logPath: string;
  private readonly pidPath: string;
  private child?: ChildProcess;
  private restartTimer?: NodeJS.Timeout;
  private restartDelayMs = 0;

  constructor(
    readonly program: Program,
    home: Home,
    private readonly report: (message: string) => void,
  ) {
    this.logPath = join(home.subfolder('logs'), `${program.name}.log`);
    this.pidPath = join(home.subfolder('run'), `${program.name}.pid`);
  }

  get pid(): number | undefined {
    return this.child?.pid;
  }

  logs(): string {
    return readFileSync(this.logPath, 'utf8');
  }

  signal(signal: NodeJS.Signals): void {
    this.child?.kill(signal);
  }

  start(): void {
    const { command, wrapper = [], cwd, env, stopSignal = 'SIGTERM' } = this.program;
    // If the supervisor is killed, the kernel asks the program to stop.
    const [file, ...args] = [...wrapper, 'setpriv', '--pdeathsig', stopSignal.slice('SIG'.length), ...command];
    const log = this.openLog();
    // Detached, so that Ctrl-C reaches only the supervisor, which stops things in order.
    const child = spawn(file!, args, {
      cwd,
      env: { PATH: process.env.PATH, ...env },
      detached: true,
      stdio: ['ignore', log, log],
    });
    closeSync(log);
    this.child = child;
    if (child.pid) writeFileSync(this.pidPath, `${child.pid}\n`);

    const startedAt = Date.now();
    child.on('error', (error) => this.report(`${this.program.name}: ${error.message}`));
    child.on('close', (code, signal) => {
      if (this.child === child) this.restartLater(signal ?? `exit code ${code}`, Date.now() - startedAt);
    });
  }

  /** Waits for the process to end, and kills it if it outlasts the grace period. */
  async stop(signal = this.program.stopSignal ?? 'SIGTERM'): Promise<void> {
    const { child } = this;
    this.child = undefined;
    clearTimeout(this.restartTimer);
    if (child) {
      const deadline = setTimeout(() => child.kill('SIGKILL'), GRACE_MS);
      child.kill(signal);
      child.kill('SIGCONT');
      await once(child, 'close');
      clearTimeout(deadline);
    }
    rmSync(this.pidPath, { force: true });
  }

  private restartLater(cause: string, ranMs: number): void {
    this.child = undefined;
    rmSync(this.pidPath, { force: true });
    this.restartDelayMs = ranMs > 10_000 ? 250 : Math.min(this.restartDelayMs * 2 || 250, 5000);
    this.restartTimer = setTimeout(() => this.start(), this.restartDelayMs);
    this.report(`${this.program.name} died (${cause}). Its log is ${this.logPath}`);
  }

  private openLog(): number {
    const size = statSync(this.logPath, { throwIfNoEntry: false })?.size ?? 0;
    if (size > MAX_LOG_BYTES) renameSync(this.logPath, `${this.logPath}.1`);
    return openSync(this.logPath, 'a', 0o600);
  }
}
