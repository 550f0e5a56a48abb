import { execFile, execFileSync } from 'node:child_process';
import { existsSync, globSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { Home } from '../../apps/cli/src/stack/home.js';
import { freePort } from '../../apps/cli/src/stack/ports.js';
import { postgres } from '../../apps/cli/src/stack/postgres.js';
import { Secrets } from '../../apps/cli/src/stack/secrets.js';
import { Supervisor } from '../../apps/cli/src/stack/supervisor.js';
import { composeServices } from '../../scripts/compose.js';
import { layOutImage } from '../support/image.js';
import { tempFolder } from '../support/index.js';

// Each service of docker-compose.yml runs as a process, with its own command, environment and health check.
// Only paths and addresses differ: they lead into one folder, and to free ports on loopback.

let image, services, supervisor, PORT;
const here = (text) =>
  text
    .replaceAll(/(?<![\w/.])\/(app|secrets|worker-secrets|scratch|s3|opt)\b/g, `${image.root}/$1`)
    .replace(/^\/garage$/, 'garage')
    .replaceAll('0.0.0.0', '127.0.0.1')
    .replaceAll('$$', '$');

function containerOf(name, command = services[name].command) {
  const { build, environment = {}, working_dir = '/app' } = services[name];
  const given = Object.entries({ ...(build ? image.env : { PATH: process.env.PATH }), ...environment });
  const env = Object.fromEntries(given.flatMap(([key, value]) => (value === null ? [] : [[key, here(value)]])));
  // The home is part of the read-only image.
  return {
    name,
    command: command.map(here),
    cwd: here(working_dir),
    env: { ...env, HOME: here('/app/home'), TMPDIR: join(image.root, 'tmp') },
  };
}

async function exec(name, words) {
  const { command, cwd, env } = containerOf(name, words);
  return (await promisify(execFile)(command[0], command.slice(1), { cwd, env })).stdout;
}

function withHealthCheck(name, suffix = '') {
  const [kind, ...words] = services[name].healthcheck.test;
  return {
    ...containerOf(name),
    probe: () => exec(name, kind === 'CMD' ? words : ['sh', '-c', words[0].replace(' ping', `${suffix} ping`)]),
  };
}

beforeAll(async () => {
  PORT = `${await freePort()}`;
  [image, services] = [layOutImage(), composeServices({ PORT })];
  supervisor = await Supervisor.claim(new Home(tempFolder('compose')));
  mkdirSync(here('/worker-secrets'));
  await exec('secrets');

  // The Postgres image makes its database from the same password file.
  const database = await postgres(supervisor.home, new Secrets(here('/secrets')));
  expect(here(services.postgres.environment.POSTGRES_PASSWORD_FILE)).toBe(
    new Secrets(here('/secrets')).path('postgres-password'),
  );
  const ports = { 5432: new URL(database.settings.DATABASE_URL).port };
  for (const port of [6379, 3900, 3901, 3903]) ports[port] = await freePort();
  for (const file of globSync(`${image.root}/*secrets/*.{env,conf,toml}`)) {
    const text = readFileSync(file, 'utf8').replaceAll(/(?<=[@/])(postgres|valkey|s3)(?=:\d)|0\.0\.0\.0/g, '127.0.0.1');
    writeFileSync(
      file,
      text.replaceAll(/(?<=:|port )\d{4}\b/g, (port) => ports[port]),
    );
  }

  await supervisor.start([database, withHealthCheck('valkey', ` -p ${ports[6379]}`), withHealthCheck('s3')]);
  await exec('setup');
  await supervisor.start([withHealthCheck('api'), withHealthCheck('worker')]);
}, 600_000);
afterAll(() => supervisor?.[Symbol.asyncDispose]());

it('passes the workflow’s checks from the pruned build, and writes nothing to the image', async () => {
  expect(existsSync(here('/app/node_modules/typescript'))).toBe(false);
  const workflow = readFileSync('.github/workflows/compose.yml', 'utf8');
  const commands = [...workflow.matchAll(/- run: docker compose exec -T api (.*)/g)].map(([, line]) => line.split(' '));
  const [doctor, render] = await Promise.all(commands.map((words) => exec('api', words)));
  expect(doctor).toContain('1 taking steps');
  expect(render).toContain('The render has 75 of 75 frames.');
  expect(execFileSync('find', [here('/app'), '-newer', here('/secrets/api-key')], { encoding: 'utf8' })).toBe('');
});

it('gives a worker neither key, and no way to administer the bucket’s server', () => {
  const { volumes, environment } = services.worker;
  const files = globSync(volumes.map(({ target }) => `${here(target)}/*.env`));
  const readable = files.map((file) => readFileSync(file, 'utf8')).join();
  expect(volumes.map(({ source }) => source)).not.toContain('secrets');
  expect(readable).toContain(readFileSync(here('/secrets/s3-key-secret'), 'utf8'));
  for (const name of ['api-key', 'operator-key', 's3-admin-token']) {
    expect(readable).not.toContain(readFileSync(here(`/secrets/${name}`), 'utf8'));
  }
  expect(environment).toMatchObject({ RENDERHALL_API_KEY: '', RENDERHALL_OPERATOR_KEY: '' });
});

it('serves the dashboard, and opens to the operator’s generated key', async () => {
  const headers = { authorization: `Bearer ${readFileSync(here('/secrets/operator-key'), 'utf8')}` };
  for (const path of ['/admin', '/admin/queues', '/metrics']) {
    expect([path, (await fetch(`http://127.0.0.1:${PORT}${path}`, { headers })).status]).toEqual([path, 200]);
  }
});
