import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { globSync, readFileSync, readlinkSync, rmSync, utimesSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { inspect } from 'node:util';
import { ERRORS } from '@renderhall/errors';
import { connect } from '@renderhall/mcp-files';
import pLimit from 'p-limit';
import { tempFolder, until } from '../support/index.js';
import { startCluster, WORKERS, type Cluster } from './cluster.js';
import { FAULTS } from './faults.js';
import { orders, type Order } from './orders.js';

const ACCOUNTS = 4;
const CALLERS = 12;
const JOB_DEADLINE_MS = 240_000;
const BETWEEN_FAULTS_MS = 1500;

function seeded(seed: string): () => number {
  let draws = 0;
  return () => createHash('sha256').update(`${seed} ${draws++}`).digest().readUInt32BE() / 2 ** 32;
}

/**
 * Runs jobs while the faults strike in turn, until both are done, and throws unless every promise held. The seed
 * settles the jobs and the faults, but not their timing.
 */
export async function chaos({ seed, jobs, faults = Object.keys(FAULTS), log = (_: string) => {} }) {
  await using cluster = await startCluster(tempFolder('chaos'));
  const wanted = await orders(jobs, seeded(`${seed} jobs`));
  const accounts = await Promise.all(Array.from({ length: ACCOUNTS }, (_, n) => clientsOf(cluster, `account ${n}`)));
  const startedAt = Date.now();

  let [done, struck] = [0, 0];
  const failed = new AbortController();
  const calling = pLimit(CALLERS)
    .map(wanted, async (order, n) => {
      // The jobs are spread over the first round of faults, so that each fault finds some at work.
      await until(() => failed.signal.aborted || struck >= Math.floor((n / jobs) * faults.length), JOB_DEADLINE_MS);
      failed.signal.throwIfAborted();
      await carryOut(order, `job ${n}`, accounts[n % ACCOUNTS], failed.signal);
      done += 1;
    })
    .catch((error) => failed.abort(error));

  const random = seeded(`${seed} faults`);
  const resumed: number[] = [];
  for (let round: string[] = []; done < jobs && !failed.signal.aborted; struck += 1) {
    if (round.length === 0) round = [...faults];
    const [fault] = round.splice(Math.floor(random() * round.length), 1);
    await sleep(BETWEEN_FAULTS_MS * (0.5 + random()));
    log(`${done} done: ${fault}`);
    resumed.push((await FAULTS[fault](cluster, random)) ?? 0);
  }
  await calling;
  failed.signal.throwIfAborted();
  const seconds = Math.round((Date.now() - startedAt) / 1000);

  await checkRecords(cluster, jobs);
  const swept = await checkLeftovers(cluster);
  await Promise.all(accounts.flat().map((client) => client.close()));
  const retried = await cluster.database.step.count({ where: { attempts: { gt: 1 } } });
  return { jobs, seconds, faults: struck, stepsRetried: retried, longestResumeSeconds: Math.max(...resumed), ...swept };
}

/** One client for each replica. */
async function clientsOf({ newKey, origins }: Cluster, name: string) {
  const token = await newKey(name);
  return Promise.all(
    origins.map((origin) => connect({ url: `${origin}/mcp`, token, approve: () => true, tasks: false })),
  );
}

/** Behaves as a careful agent does: on any fault it repeats its call, with the same key, on the other replica. */
async function carryOut(order: Order, idempotencyKey: string, replicas, signal: AbortSignal) {
  const deadline = Date.now() + JOB_DEADLINE_MS;
  for (let tries = 0, last; ; tries += 1) {
    signal.throwIfAborted();
    assert(Date.now() < deadline, `${idempotencyKey} is stuck: ${last}`);
    const mcp = replicas[tries % replicas.length];
    try {
      const waitSeconds = order.isCancelled ? 1 : 10;
      const result = await mcp.callTool(
        order.tool,
        { ...order.args, idempotencyKey, waitSeconds },
        { timeoutMs: 30_000 },
      );
      const job = result.structuredContent;
      last = JSON.stringify(job);
      assert(job.jobId || ERRORS[job.error.code].retryable, `${idempotencyKey} was refused: ${last}`);
      if (job.jobId && order.isCancelled) await mcp.callTool('cancel_job', { jobId: job.jobId });
      if (!job.finishedAt) continue;
      checkJob(order, job);
      // This fails unless each file has the size and digest that were listed.
      const folder = tempFolder('downloads');
      await mcp.saveDownloads(result, folder).finally(() => rmSync(folder, { recursive: true }));
      return;
    } catch (error) {
      if (error instanceof assert.AssertionError) throw error;
      last = inspect(error);
      await sleep(500);
    }
  }
}

function checkJob({ tool, outputs = 0, duration, error, isCancelled }: Order, job) {
  if (isCancelled && job.state === 'cancelled') return;
  const shown = `${tool}: ${JSON.stringify(job)}`;
  assert.deepEqual(
    [job.state, job.error?.code, job.outputs.length],
    [error ? 'failed' : 'succeeded', error, outputs],
    shown,
  );
  if (duration) assert(Math.abs(job.outputs[0].duration - duration) < 0.05, shown);
}

/** No job was lost, made twice or published twice, and the bucket holds what each asset says. */
async function checkRecords({ database, objects }: Cluster, jobs: number) {
  const made = { objectKey: { startsWith: 'outputs/' } };
  assert.deepEqual(
    {
      jobs: await database.job.count(),
      unfinishedSteps: await database.step.count({ where: { state: { in: ['waiting', 'running'] } } }),
      unlistedOutputs: await database.asset.count({ where: { ...made, outputOf: { none: {} } } }),
    },
    { jobs, unfinishedSteps: 0, unlistedOutputs: 0 },
  );
  await pLimit(4).map(await database.asset.findMany({ omit: { media: true } }), async ({ id, objectKey, sha256 }) => {
    const hash = createHash('sha256');
    for await (const chunk of await objects.get(objectKey)) hash.update(chunk);
    assert.equal(hash.digest('hex'), sha256, id);
  });
}

/** The sweeps wait for what they remove to be old, so they are shown it as old. */
async function checkLeftovers({ objects, supervisor, scratchOf }: Cluster) {
  const foldersOf = (name) => globSync(`${scratchOf(name)}/renderhall-worker-*`);
  await until(() => programsIn(supervisor.home.folder).length === 0, 10_000);
  const scratchFoldersSwept = WORKERS.flatMap(foldersOf).length - WORKERS.length;
  for (const folder of WORKERS.flatMap(foldersOf)) utimesSync(folder, 0, 0);
  const isClean = (name) => foldersOf(name).length === 1 && globSync(`${foldersOf(name)[0]}/step-*`).length === 0;
  await until(() => WORKERS.every(isClean));
  const soon = new Date(Date.now() + 60_000);
  const multipartUploadsSwept = await objects.abortStaleUploads(soon);
  assert.equal(await objects.abortStaleUploads(soon), 0);
  return { scratchFoldersSwept, multipartUploadsSwept };
}

function programsIn(folder: string): string[] {
  return globSync('/proc/[0-9]*').filter((each) => {
    try {
      return readlinkSync(`${each}/cwd`).startsWith(`${folder}/scratch`) && readFileSync(`${each}/comm`, 'utf8');
    } catch {
      return false;
    }
  });
}
