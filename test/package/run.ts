// Installs the packages outside the checkout, as committed, and uses them. It needs npm's registry, and a few minutes.
// Usage: npm run check:package -- [packed] [git] [mcp-files]
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { globSync, mkdirSync, mkdtempDisposableSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import getPort from 'get-port';
import { packageFolder } from '../../scripts/checkout.js';
import { until } from '../support/until.js';

using root = mkdtempDisposableSync(join(tmpdir(), 'renderhall-package-'));
const folder = (name: string) => (mkdirSync(join(root.path, name)), join(root.path, name));
const run = (cwd: string, [program, ...args]: string[], env = process.env) =>
  execFileSync(program, args, { cwd, env, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] }).trim();

// What a user's shell has: none of the toolchain's programs, and none of the checkout's.
const PATH = process.env.PATH.split(':').filter((each) => !/toolchain-|node_modules/.test(each));
const user = { ...process.env, PATH: PATH.join(':'), PORT: `${await getPort()}` };
const install = (cwd: string, ...packages: string[]) =>
  run(cwd, ['npm', 'install', '--prefix', cwd, '--ignore-scripts', '--loglevel=error', ...packages], user);

function serve(cwd: string, [program, ...args]: string[], env) {
  const child = spawn(program, args, { cwd, env, stdio: ['ignore', 'ignore', 'inherit'] });
  return { [Symbol.asyncDispose]: () => child.kill() && once(child, 'exit') };
}

const clone = folder('clone');
run(root.path, ['git', 'clone', '--quiet', packageFolder, clone]);
symlinkSync(join(packageFolder, 'node_modules'), join(clone, 'node_modules'));
function pack(cwd: string): string {
  run(cwd, ['npm', 'run', 'build']);
  return join(cwd, run(cwd, ['npm', 'pack', '--silent']));
}

async function runMainJob(name: string, source: string) {
  const cwd = folder(name);
  install(cwd, source);
  const [renderhall, env] = [
    join(cwd, 'node_modules/.bin/renderhall'),
    { ...user, RENDERHALL_HOME: join(cwd, 'home') },
  ];
  await using _ = serve(cwd, [renderhall, 'up'], env);
  await until(async () => (await fetch(`http://127.0.0.1:${user.PORT}/readyz`)).ok, 600_000);
  run(cwd, 'ffmpeg -v error -f lavfi -i testsrc2=s=320x180:d=2 -pix_fmt yuv420p take.mp4'.split(' '));
  const scenes = [{ duration: 1, layers: [{ text: 'Hello' }] }, { source: 'take.mp4' }];
  writeFileSync(join(cwd, 'edit.json'), JSON.stringify({ scenes }));
  const saved = run(cwd, [renderhall, 'render', 'edit.json'], env);
  assert.equal(
    Number(run(cwd, ['ffprobe', '-v', 'error', '-of', 'csv=p=0', '-show_entries', 'format=duration', saved])),
    3,
  );
}

async function runLibraryExamples() {
  const [library, cwd] = [join(clone, 'libs/mcp-files'), folder('mcp-files')];
  install(cwd, pack(library), '@modelcontextprotocol/node');
  const readme = readFileSync(join(library, 'README.md'), 'utf8');
  for (const [, name, code] of readme.matchAll(/```js\n\/\/ (\w+)\.js\n([^]*?)```/g))
    writeFileSync(join(cwd, `${name}.mjs`), code);
  // Too long to go inline.
  writeFileSync(join(cwd, 'note.txt'), 'quiet '.repeat(1000));
  await using _ = serve(cwd, [process.execPath, 'server.mjs'], user);
  await until(() => fetch(`http://127.0.0.1:${user.PORT}/mcp`));
  run(cwd, [process.execPath, 'client.mjs'], user);
  assert.equal(readFileSync(globSync(join(cwd, 'out/*'))[0], 'utf8'), 'QUIET '.repeat(1000));
}

const CHECKS = {
  packed: () => runMainJob('packed', pack(clone)),
  git: () => runMainJob('git', `git+file://${clone}`),
  'mcp-files': runLibraryExamples,
};
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(CHECKS)) {
  await CHECKS[name]();
  console.log(`${name}: passed`);
}
