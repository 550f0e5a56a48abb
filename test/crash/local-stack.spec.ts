import { afterEach, expect, it } from '@jest/globals';
import { execFileSync, spawn } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { freePort } from '../../apps/cli/src/stack/ports.js';
import { query } from '../../apps/cli/src/stack/postgres.js';
import { runCli, startCli } from '../support/cli.js';
import { connectTo, newDatabase, startServices, tempFolder, until } from '../support/index.js';

const NAMES = ['api', 'postgres', 's3', 'valkey', 'worker-1'];
const started: ReturnType<typeof startCli>[] = [];

afterEach(async () => {
  for (const { child, ended } of started.splice(0)) await (child.kill(), ended);
});

async function newStack(extra: Record<string, string> = {}) {
  const home = join(tempFolder(), 'a home');
  const env = { RENDERHALL_HOME: home, PORT: `${await freePort()}`, ...extra };
  const read = (path: string) => readFileSync(join(home, path), 'utf8');
  const pidOf = (name: string) => Number(read(`run/${name}.pid`));
  const running = () => readdirSync(join(home, 'run')).flatMap((file) => /^(.*)\.pid$/.exec(file)?.[1] ?? []);

  async function up() {
    const cli = startCli(['up'], env);
    started.push(cli);
    await until(() => cli.output.stdout.includes('is ready') || cli.child.exitCode !== null);
    expect(cli.output.stderr).toBe('');
    return cli;
  }
  async function render(scene: object = { background: 'teal', duration: 0.2 }) {
    await using client = await connectTo(JSON.parse(read('run/addresses.json')));
    const { job } = await client.run('render', { timeline: { width: 64, height: 64, scenes: [scene] } });
    return job.outputs[0];
  }
  return { home, env, read, pidOf, running, up, render };
}

const isAlive = (pid: number) => existsSync(`/proc/${pid}/fd/1`);

it('starts with no settings, guards every port, stops cleanly and keeps its data', async () => {
  const { home, env, read, pidOf, running, up, render } = await newStack();
  const first = await up();
  expect(first.output.stdout).toContain(`http://127.0.0.1:${env.PORT}/mcp`);
  expect(running()).toEqual(NAMES);
  const { assetId } = await render();

  const secrets = readdirSync(join(home, 'secrets')).map((name) => `secrets/${name}`);
  for (const path of [...secrets, 'run/addresses.json', 'run/valkey.conf', 'run/garage.toml']) {
    expect([path, statSync(join(home, path)).mode & 0o777]).toEqual([path, 0o600]);
  }
  const logs = [first.output.stdout, ...NAMES.map((name) => read(`logs/${name}.log`))].join();
  expect(secrets.filter((path) => logs.includes(read(path)))).toEqual([]);

  const databaseUrl = JSON.parse(read('run/addresses.json')).settings.DATABASE_URL;
  await expect(query(databaseUrl.replace(/:\w+@/, ':wrong@'), 'SELECT 1')).rejects.toThrow('authentication failed');
  const valkey = (...args: string[]) =>
    execFileSync('valkey-cli', ['-p', /port (\d+)/.exec(read('run/valkey.conf'))![1], ...args]).toString();
  expect(valkey('ping')).toContain('NOAUTH');
  const password = ['--no-auth-warning', '-a', read('secrets/valkey-password')];
  expect(valkey(...password, 'config', 'get', 'maxmemory-policy')).toContain('noeviction');
  const [s3, admin] = [...read('run/garage.toml').matchAll(/api_bind_addr = "(.+)"/g)].map(([, at]) => `http://${at}`);
  for (const url of [`${s3}/renderhall`, `${admin}/metrics`, `${admin}/v2/ListKeys`]) {
    expect([url, (await fetch(url)).status]).toEqual([url, 403]);
  }

  const pids = NAMES.map(pidOf);
  first.child.kill('SIGINT');
  expect((await first.ended).code).toBe(0);
  expect(pids.filter(isAlive)).toEqual([]);
  expect(running()).toEqual([]);

  const key = read('secrets/api-key');
  await up();
  expect(read('secrets/api-key')).toBe(key);
  expect(await render({ source: assetId })).toMatchObject({ duration: 0.2 });
  expect(await runCli(['migrate'], env)).toMatchObject({ code: 0, stdout: 'The database is up to date.\n' });
});

it('restarts whatever dies, and recovers after it was killed itself', async () => {
  const { env, pidOf, up, render } = await newStack();
  const supervisor = await up();
  const { assetId } = await render();
  for (const name of NAMES) {
    const pid = pidOf(name);
    process.kill(pid, 'SIGKILL');
    await until(() => pidOf(name) !== pid);
    expect(supervisor.output.stderr).toContain(`${name} died (SIGKILL)`);
  }
  await until(async () => (await fetch(`http://127.0.0.1:${env.PORT}/readyz`)).ok);
  expect(await render({ source: assetId })).toMatchObject({ duration: 0.2 });

  const pids = NAMES.map(pidOf);
  process.kill(pidOf('s3'), 'SIGSTOP');
  supervisor.child.kill('SIGKILL');
  await supervisor.ended;
  await up();
  expect(pids.filter(isAlive)).toEqual([]);
  expect(await render({ source: assetId, speed: 2 })).toMatchObject({ duration: 0.1 });
});

it('uses the servers that it is given, and refuses a home or a port that is in use', async () => {
  await using services = await startServices();
  const { home, env, running, up, render } = await newStack({ ...services.settings, RENDERHALL_WORKERS: '2' });
  // After a reboot, an old pid file can name anything.
  const bystander = spawn('sleep', ['100']);
  mkdirSync(join(home, 'run'), { recursive: true });
  writeFileSync(join(home, 'run/api.pid'), `${bystander.pid}`);

  await up();
  expect(isAlive(bystander.pid!)).toBe(true);
  bystander.kill();
  expect(running()).toEqual(['api', 'worker-1', 'worker-2']);
  const { objectKey } = await services.database.asset.findUniqueOrThrow({ where: { id: (await render()).assetId } });
  expect(await services.objects.head(objectKey)).toBeDefined();

  const failsWith = (message: string) => ({ code: 1, stderr: expect.stringContaining(message) });
  expect(await runCli(['up'], env)).toMatchObject(failsWith(`already running in ${home}`));
  expect(await runCli(['up'], { ...env, RENDERHALL_HOME: tempFolder() })).toMatchObject(
    failsWith(`Port ${env.PORT} is already in use`),
  );
});

it('names a setting that does not work, and leaves nothing running', async () => {
  const { env, running } = await newStack({ DATABASE_URL: `${await newDatabase()}_absent` });
  expect(await runCli(['up'], env)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/_absent" does not exist/),
  });
  expect(running()).toEqual([]);
});
