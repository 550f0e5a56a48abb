import pRetry from 'p-retry';
import { CliError } from '../exit.js';
import type { Home } from './home.js';
import { endLeftovers } from './leftovers.js';
import { Supervised, type Program } from './supervised.js';

export type SupervisorOptions = { signal?: AbortSignal; report?: (message: string) => void };

const READY_WITHIN_MS = 120_000;

/** Holds a home, and the processes that run in it. They start in groups, which stop in reverse order. */
export class Supervisor implements AsyncDisposable {
  private readonly groups: Supervised[][] = [];

  private constructor(
    readonly home: Home,
    private readonly lock: Disposable,
    private readonly options: SupervisorOptions,
  ) {}

  static async claim(home: Home, options: SupervisorOptions = {}): Promise<Supervisor> {
    const lock = home.lock();
    await endLeftovers(home);
    return new Supervisor(home, lock, options);
  }

  /** Resolves once all the programs are ready. One that dies before then fails the start, with the end of its log. */
  async start(programs: Program[]): Promise<void> {
    const group = programs.map((program) => new Supervised(program, this.home, this.options.report ?? (() => {})));
    this.groups.unshift(group);
    for (const member of group) member.start();
    await Promise.all(group.map((member) => this.untilReady(member)));
  }

  process(name: string): Supervised {
    const found = this.groups.flat().find(({ program }) => program.name === name);
    if (!found) throw new Error(`This stack runs no ${name}.`);
    return found;
  }

  async untilReady(member: Supervised): Promise<void> {
    const { signal } = this.options;
    const { pid } = member;
    // p-retry gives up on a TypeError unless it knows it for a network error.
    const probe = () => member.program.probe().catch((error: Error) => Promise.reject(new Error(error.message)));
    const polling = { retries: Infinity, factor: 1, minTimeout: 100, maxRetryTime: READY_WITHIN_MS };
    await pRetry(probe, { ...polling, signal, shouldRetry: () => member.pid === pid }).catch((error: Error) => {
      signal?.throwIfAborted();
      const problem = member.pid === pid ? `is not ready (${error.message})` : 'could not start';
      const logEnd = member.logs().trimEnd().split('\n').slice(-20).join('\n');
      throw new CliError('failed', `${member.program.name} ${problem}. The end of ${member.logPath}:\n${logEnd}`);
    });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    for (const group of this.groups) await Promise.all(group.map((member) => member.stop()));
    this.lock[Symbol.dispose]();
  }
}
