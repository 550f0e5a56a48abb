// Times the operator API and the job page on a database of 100,000 jobs: npm run bench:dashboard
import { execFileSync } from 'node:child_process';
import { chromium } from 'playwright-core';
import { medians, table, timed } from './support/measure.js';
import { startStack } from './support/stack.js';

const JOBS = 100_000;
const STEPS = 2000;

await using stack = await startStack();
const sql = (query: string) => stack.database.$executeRawUnsafe(query);
const each = `FROM generate_series(1, ${JOBS}) n`;
const account = `'acc_' || n % 50`;
const [job, age] = [`'job_' || md5(n::text)`, `now() - n * interval '6 s'`];

// A week of jobs in 50 accounts, each with a source, an output and three steps. One in 40 failed.
await sql(`INSERT INTO "Account" (id, name) SELECT ${account}, 'team ' || n FROM generate_series(1, 50) n`);
await sql(`
  INSERT INTO "Job" (id, "accountId", tool, label, request, state, stage, "rootStepId", stats, error, "createdAt", "updatedAt", "finishedAt", "checkedAt")
  SELECT ${job}, ${account}, 'render', 'Spring promo, cut ' || n, jsonb_build_object('timeline', repeat(md5(n::text), 20)),
    (CASE WHEN n % 40 = 0 THEN 'failed' ELSE 'succeeded' END)::"JobState", 'done', '',
    '{"framesEncoded": 300, "framesCopied": 500, "framesCached": 100}',
    CASE WHEN n % 40 = 0 THEN '{"code": "MEDIA_UNREADABLE", "message": "The file is cut short."}'::jsonb END,
    ${age} - interval '5 s', ${age}, ${age}, NULL ${each}`);
for (const kind of ['source', 'output']) {
  await sql(`
    INSERT INTO "Asset" (id, "accountId", state, name, "mimeType", size, sha256, "objectKey")
    SELECT '${kind}' || n, ${account}, 'ready', '${kind}-' || n || '.mp4', 'video/mp4', 5e7, md5(n::text), '${kind}' || n ${each}`);
}
await sql(`INSERT INTO "JobInput" SELECT ${job}, 'source' || n ${each}`);
await sql(`INSERT INTO "JobOutput" SELECT ${job}, 0, 'output' || n, true ${each} WHERE n > 1`);
// The newest job has its steps on 8 workers of 4 slots.
await sql(`
  INSERT INTO "Step" (id, "jobId", "accountId", kind, queue, priority, spec, work, state, attempts, worker, stats, "startedAt", "finishedAt")
  SELECT n || '-' || step, ${job}, ${account}, 'encode', 'encode', 1, '{}', 1, 'done', 1, 'worker-' || step % 8, '{"framesEncoded": 300}',
    now() + (step / 32 * 10 + random()) * interval '1 s', now() + (step / 32 * 10 + 7 + 3 * random()) * interval '1 s'
  ${each}, generate_series(1, CASE WHEN n = 1 THEN ${STEPS} ELSE 3 END) step`);
await sql('VACUUM ANALYZE');

const headers = { authorization: `Bearer ${stack.operatorKey}` };
async function read(path: string) {
  const response = await fetch(`${stack.origin}/admin/api/${path}`, { headers });
  if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
  return response.json();
}
const newest = (await stack.database.job.findFirstOrThrow({ orderBy: { createdAt: 'desc' } })).id;
const oldest = (await stack.database.job.findFirstOrThrow({ orderBy: { createdAt: 'asc' } })).id;
const requests = {
  'The first page, with counts': 'jobs',
  'A page 90,000 rows in': `jobs?cursor=${Date.now() - 90_000 * 6000}-x`,
  'Failed jobs of one account': 'jobs?state=failed&account=acc_10',
  'Search: a word in every label': 'jobs?query=promo',
  'Search: a job’s id': `jobs?query=${oldest}`,
  'Search: the oldest job’s file': `jobs?query=source-${JOBS}`,
  'Search: no match': 'jobs?query=nowhere',
  'Overview: queues, workers and lists': 'activity',
  'Overview: an hour’s chart': 'history?period=hour',
  'Overview: a week’s chart': 'history?period=week',
  'Overview: storage and spend': 'usage',
  Accounts: 'accounts',
  'A job of 2,000 steps': `jobs/${newest}`,
};

const print = table('Request', 'ms');
async function measure(name: string, work: () => Promise<unknown>) {
  const { seconds } = await medians(async () => ({ seconds: (await timed(work))[0] }), 7);
  print(name, Math.round(seconds * 1000));
}
for (const [name, path] of Object.entries(requests)) await measure(name, () => read(path));

await using browser = await chromium.launch({ executablePath: execFileSync('which', ['chromium']).toString().trim() });
const page = await browser.newPage({ extraHTTPHeaders: headers });
await measure('That job’s page, loaded and drawn in Chromium', async () => {
  await page.goto('about:blank');
  await page.goto(`${stack.origin}/admin#/jobs/${newest}`);
  await page.locator('.timeline .mark').waitFor();
  await page.evaluate(() => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn))));
});
if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/job-2000-steps.png` });
