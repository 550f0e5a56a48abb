import { execFile } from 'node:child_process';
import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { createApp } from '../../apps/api/src/app.js';
import { tempFolder } from '../support/index.js';
import { apiWithFixtures } from './mcp-fixtures.js';
import { useSharedServer } from './mcp-server.js';

const TASK_SCENARIOS = [
  'lifecycle',
  'capability-negotiation',
  'wire-fields',
  'request-state-removal',
  'mrtr-input',
  'request-headers',
  'dispatch-and-envelope',
  'required-task-error',
  'mrtr-composition',
].map((name) => `tasks-${name}`);
const SCENARIOS = [
  ...TASK_SCENARIOS,
  'server-stateless',
  'caching',
  'http-header-validation',
  'dns-rebinding-protection',
];

const server = useSharedServer();
let app, url;
beforeAll(async () => {
  const { apiKey } = await server.newAccount();
  // Jest gives each spec file its own copy of the environment.
  Object.assign(process.env, server.settings, { RENDERHALL_LOG_LEVEL: 'silent' });
  app = await createApp(apiWithFixtures);
  // The suite cannot sign in.
  app.getHttpServer().prependListener('request', ({ headers }) => (headers.authorization = `Bearer ${apiKey}`));
  await app.listen(0, '127.0.0.1');
  url = `${await app.getUrl()}/mcp`;
});
afterAll(() => app.close());

it.concurrent.each(SCENARIOS)('passes the official scenario %s', async (scenario) => {
  const folder = tempFolder('conformance');
  const suite = join(import.meta.dirname, '../../node_modules/.bin/conformance');
  const args = [suite, 'server', '--url', url, '--scenario', scenario, '-o', folder];
  const env = { NODE_COMPILE_CACHE: join(process.env.TEST_FOLDER, 'compiled') };
  const exitCode = await promisify(execFile)(process.execPath, args, { env }).then(
    () => 0,
    ({ code }) => code,
  );

  // A scenario that is skipped exits with 0 too, so the checks themselves are read.
  const checks = JSON.parse(readFileSync(globSync(`${folder}/**/checks.json`)[0], 'utf8'));
  const having = (...statuses) => checks.filter(({ status }) => statuses.includes(status));
  expect(having('FAILURE', 'WARNING').map(({ id, errorMessage }) => `${id}: ${errorMessage}`)).toEqual([]);
  expect([exitCode, having('SUCCESS').length > 0]).toEqual([0, true]);
});
