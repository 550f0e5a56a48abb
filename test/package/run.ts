// Installs the packages outside the checkout, as committed, and uses them as a newcomer would: with the shell's own
// Node and an empty cache. It needs npm's registry, conda-forge and a few minutes.
// Usage: npm run check:package -- [packed] [git] [mcp-files]
import assert from 'node:assert/strict';
import { writeFileSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { packageFolder } from '../../scripts/checkout.js';
import { until } from '../support/until.js';
import { folder, install, origin, run, serve, user } from './user.js';

const clone = folder('clone');
run(clone, ['git', 'clone', '--quiet', packageFolder, '.']);
symlinkSync(join(packageFolder, 'node_modules'), join(clone, 'node_modules'));

/** Gives the tarball, once it is seen to hold `needed` and no test. */
function pack(cwd: string, needed: string[]): string {
  const tarball = join(cwd, run(cwd, ['npm', 'pack', '--silent']).split('\n').at(-1));
  const held = run(cwd, ['tar', '-tf', tarball])
    .replaceAll(/^package\//gm, '')
    .split('\n');
  const missing = ['README.md', 'LICENSE', ...needed].filter((path) => !held.includes(path));
  const stray = held.filter((path) => /\.spec\.|(^|\/)(test|testing|node_modules|generated|\.env)\b/.test(path));
  assert.deepEqual({ missing, stray }, { missing: [], stray: [] });
  console.log(`${tarball}: ${held.length} files, ${readFileSync(tarball).length} bytes`);
  return tarball;
}

/** A host's first contact comes before any set-up. Then `up` starts, and renders from an inline and an uploaded file. */
async function runMainJob(name: string, source: string) {
  const cwd = folder(name);
  install(cwd, source);
  const renderhall = join(cwd, 'node_modules/.bin/renderhall');
  const env = { ...user, RENDERHALL_HOME: join(cwd, 'home') };

  await using cleanup = new AsyncDisposableStack();
  const host = cleanup.adopt(new Client({ name: 'host', version: '1' }), (client) => client.close());
  const bridge = { command: renderhall, args: ['mcp'], cwd, env: { ...env, RENDERHALL_URL: `${origin}/mcp` } };
  await host.connect(new StdioClientTransport(bridge), { timeout: 30_000 });

  await using _ = await serve(cwd, [renderhall, 'up'], env, async () => (await fetch(`${origin}/readyz`)).ok);
  await until(async () => (await host.listTools()).tools.some((tool) => tool.name === 'render'));
  await host.readResource({ uri: 'renderhall://examples/first.json' });
  assert.ok((await fetch(`${origin}/web/dashboard.js`)).ok);

  const tool = (command: string) => run(cwd, command.split(' '), process.env);
  tool('ffmpeg -v error -f lavfi -i testsrc2=s=320x180:d=2 -pix_fmt yuv420p take.mp4');
  tool('ffmpeg -v error -f lavfi -i sine=d=20 music.wav');
  const scenes = [{ duration: 1, layers: [{ text: 'Hello' }] }, { source: 'take.mp4' }];
  writeFileSync(join(cwd, 'edit.json'), JSON.stringify({ scenes, audio: [{ source: 'music.wav' }] }));
  assert.equal(run(cwd, [renderhall, 'render', 'edit.json'], env), join(cwd, 'edit.mp4'));
  const streams = tool('ffprobe -v error -of csv=p=0 -show_entries stream=codec_type,duration edit.mp4');
  assert.equal(streams, 'video,3.000000\naudio,3.000000');
}

/** The library needs the toolchain's Node. */
async function runLibraryExamples() {
  const [library, cwd] = [join(clone, 'libs/mcp-files'), folder('mcp-files')];
  install(cwd, pack(library, ['dist/index.js', 'dist/index.d.ts']), '@modelcontextprotocol/node');
  const readme = readFileSync(join(cwd, 'node_modules/@renderhall/mcp-files/README.md'), 'utf8');
  for (const [, name, code] of readme.matchAll(/```js\n\/\/ (\w+\.mjs)\n([^]*?)```/g)) {
    writeFileSync(join(cwd, name), code);
  }
  // Too long to go inline.
  writeFileSync(join(cwd, 'note.txt'), 'quiet '.repeat(1000));
  await using _ = await serve(cwd, [process.execPath, 'server.mjs'], user, () => fetch(`${origin}/mcp`));
  assert.match(run(cwd, [process.execPath, 'client.mjs']), /^Task: working\n[^]*Task: completed\nout\/loud.txt$/);
  assert.equal(readFileSync(join(cwd, 'out/loud.txt'), 'utf8'), 'QUIET '.repeat(1000));
}

const CHECKS = {
  packed() {
    run(clone, ['npm', 'run', 'build']);
    return runMainJob('packed', pack(clone, ['CHANGELOG.md', 'dist/apps/api/main.js']));
  },
  git: () => runMainJob('git', `git+file://${clone}`),
  'mcp-files': runLibraryExamples,
};
console.log(`The user has Node ${run(clone, ['node', '--version'])}.`);
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(CHECKS)) {
  await CHECKS[name]();
  console.log(`${name}: passed`);
}
