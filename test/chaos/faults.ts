import { rmSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Redis } from 'ioredis';
import { until } from '../support/until.js';
import { APIS, childrenOf, ON_SMALL_DISK, WORKERS, type Cluster } from './cluster.js';

/** Longer than a worker's hold on a step, so that a frozen worker is given up on and then wakes. */
const FREEZE_WORKER_MS = 16_000;
const OUTAGE_MS = 4000;

/** `random` gives a number from 0 to 1. A fault ends once it is over, and may give the seconds until work resumed. */
type Fault = (cluster: Cluster, random: () => number) => Promise<number | void>;

const oneOf = (names: string[], random) => names[Math.floor(random() * names.length)];

/** Some may have ended by now. */
function signalAll(pids: number[], signal: NodeJS.Signals) {
  for (const pid of pids) {
    try {
      process.kill(pid, signal);
    } catch {}
  }
}

async function kill({ supervisor }: Cluster, name: string) {
  const member = supervisor.process(name);
  const { pid } = member;
  member.signal('SIGKILL');
  await until(async () => member.pid && member.pid !== pid && (await member.program.probe().then(() => true)));
}

async function freeze({ supervisor }: Cluster, name: string, ms = OUTAGE_MS) {
  const { pid } = supervisor.process(name);
  // Each connection to Postgres is a process.
  const pids = [pid, ...(name === 'postgres' ? childrenOf(pid) : [])];
  signalAll(pids, 'SIGSTOP');
  await sleep(ms).finally(() => signalAll(pids, 'SIGCONT'));
}

/** Times how long the steps of a killed worker wait for another. */
const killWorker: Fault = async (cluster, random) => {
  const { database, supervisor } = cluster;
  const name = oneOf(WORKERS, random);
  const where = { state: 'running', worker: { endsWith: `:${supervisor.process(name).pid}` } } as const;
  await until(() => database.step.count({ where }), 3000).catch(() => {});
  const killedAt = Date.now();
  const resumed = until(async () => (await database.step.count({ where })) === 0, 120_000).then(Date.now);
  await kill(cluster, name);
  return ((await resumed) - killedAt) / 1000;
};

export const FAULTS: Record<string, Fault> = {
  'kill a worker': killWorker,
  'freeze a worker': (cluster, random) => freeze(cluster, oneOf(WORKERS, random), FREEZE_WORKER_MS),
  'stop a worker': async ({ supervisor }, random) => {
    const member = supervisor.process(oneOf(WORKERS, random));
    await member.stop();
    member.start();
  },
  'kill a worker’s programs': async ({ supervisor }) => {
    const busy = () => WORKERS.map((name) => childrenOf(supervisor.process(name).pid)).find(({ length }) => length > 0);
    signalAll(await until(busy, 3000).catch(() => []), 'SIGKILL');
  },
  'kill an API': (cluster, random) => kill(cluster, oneOf(APIS, random)),
  'freeze an API': (cluster, random) => freeze(cluster, oneOf(APIS, random)),
  ...Object.fromEntries(
    ['postgres', 'valkey', 's3'].flatMap((name) => [
      [`kill ${name}`, (cluster) => kill(cluster, name)],
      [`freeze ${name}`, (cluster) => freeze(cluster, name)],
    ]),
  ),
  'flush valkey': async ({ settings }) => {
    const valkey = new Redis(settings.REDIS_URL);
    await valkey.flushall().finally(() => valkey.disconnect());
  },
  'fill a scratch disk': async ({ scratchOf }) => {
    const path = await until(
      () => (writeFileSync(`${scratchOf(ON_SMALL_DISK)}/filler`, ''), `${scratchOf(ON_SMALL_DISK)}/filler`),
    );
    // What the worker frees meanwhile is taken too.
    for (const end = Date.now() + OUTAGE_MS; Date.now() < end; await sleep(100)) {
      try {
        for (;;) writeFileSync(path, Buffer.alloc(1e6), { flag: 'a' });
      } catch (error) {
        if (error.code !== 'ENOSPC') throw error;
      }
    }
    rmSync(path);
  },
  'cut connections to s3': async ({ storage }, random) => {
    storage.isCut = () => random() < 0.2;
    await sleep(OUTAGE_MS);
    storage.isCut = () => false;
  },
};
