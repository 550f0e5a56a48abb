// `tasks/get` with a key and 100,000 stored jobs, beside an SDK server that keeps its tasks in memory.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { Pool } from 'undici';
import { medians, table } from '../support/measure.js';
import { pollOf, startStack } from '../support/stack.js';

const [STORED, POLLED, CONNECTIONS, SECONDS] = [100_000, 1000, 32, 5];

await using stack = await startStack();
// The polled jobs are running as far as the API knows. No worker is there to find that they have no steps.
await stack.process('worker-1').stop();
const { accountId, apiKey: token } = await stack.newAccount();
await stack.database.$executeRaw`
  INSERT INTO "Job" (id, "accountId", tool, request, "rootStepId", "updatedAt", state)
  SELECT 'job_' || md5(n::text), ${accountId}, 'transcode', '{"source": "ast_0"}', 'stp_' || n, now(),
    (CASE WHEN n % ${STORED / POLLED} = 0 THEN 'running' ELSE 'succeeded' END)::"JobState"
  FROM generate_series(1, ${STORED}) n`;
const polled = await stack.database.job.findMany({ where: { state: 'running' }, select: { id: true } });

const baseline = fork(join(import.meta.dirname, '../support/in-memory-server.ts'));
using _ = { [Symbol.dispose]: () => void baseline.kill() };
const [inMemory] = await once(baseline, 'message');

async function rate(origin: string, ids: string[]): Promise<number> {
  const requests = ids.map((taskId) => ({ path: '/mcp', ...pollOf(taskId, token) }));
  const pool = new Pool(origin, { connections: CONNECTIONS });
  const end = performance.now() + SECONDS * 1000;
  let sent = 0;
  const poller = async () => {
    while (performance.now() < end) {
      const answer = await (await pool.request(requests[sent++ % ids.length]!)).body.text();
      if (!answer.includes('"status":"working"')) throw new Error(answer);
    }
  };
  await Promise.all(Array.from({ length: CONNECTIONS }, poller));
  await pool.close();
  return sent / SECONDS;
}

async function round() {
  const theirs = await rate(`http://127.0.0.1:${inMemory.port}`, inMemory.ids);
  const ours = await rate(
    stack.origin,
    polled.map(({ id }) => id),
  );
  return { theirs, ours, ratio: ours / theirs };
}
await round();
const { theirs, ours, ratio } = await medians(round);
table('In memory, a second', 'Renderhall, a second', 'Ratio')(
  theirs.toFixed(0),
  ours.toFixed(0),
  `${ratio.toFixed(2)}x`,
);
