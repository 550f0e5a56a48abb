import { afterAll, expect, it } from '@jest/globals';
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { freePort } from '../../apps/cli/src/stack/ports.js';
import { runCli, startCli } from '../support/cli.js';
import { connectTo, sharedStack, tempFolder, until } from '../support/index.js';

const stack = sharedStack();
afterAll(() => stack.stop());

const local = { RENDERHALL_HOME: stack.home };
const card = { width: 160, height: 90, scenes: [{ background: 'navy', duration: 0.5 }] };

function project(content: object) {
  const folder = tempFolder();
  writeFileSync(join(folder, 'promo.json'), JSON.stringify(content));
  return { folder, render: (...flags: string[]) => runCli(['render', 'promo.json', ...flags], local, folder) };
}

function makeClip(path: string, source: string) {
  execFileSync('ffmpeg', ['-v', 'error', '-f', 'lavfi', '-i', source, '-t', '1', '-pix_fmt', 'yuv420p', path]);
}

function probe(path: string) {
  const entries = ['-show_entries', 'stream=codec_name,width,height:format=duration'];
  const json = execFileSync('ffprobe', ['-v', 'error', ...entries, '-of', 'json', path], { encoding: 'utf8' });
  const { streams, format } = JSON.parse(json);
  return { ...streams[0], seconds: Number(Number(format.duration).toFixed(1)) };
}

it('finds the local stack, sends files named from the timeline’s folder, and prints what it saved', async () => {
  const { folder } = project({ scenes: ['a/take.mp4', 'b/take.mp4', './a/take.mp4'].map((source) => ({ source })) });
  for (const name of ['a', 'b']) mkdirSync(join(folder, name));
  makeClip(join(folder, 'a/take.mp4'), 'testsrc2=s=320x180');
  makeClip(join(folder, 'b/take.mp4'), 'smptebars=s=160x120');
  const elsewhere = tempFolder();

  const { code, stdout, stderr } = await runCli(['render', join(folder, 'promo.json')], local, elsewhere);
  expect({ code, stdout }).toEqual({ code: 0, stdout: `${join(elsewhere, 'promo.mp4')}\n` });
  expect(stderr).toMatch(/^Downloading, 100%$/m);
  expect(stderr).toMatch(/^Warning: /m);
  expect(probe(stdout.trim())).toMatchObject({ codec_name: 'h264', width: 320, height: 180, seconds: 3 });
});

it('takes the format from the file’s name and the size from flags, and passes asset ids through', async () => {
  await using client = await connectTo(stack);
  const { job } = await client.run('render', { timeline: card });
  const { folder, render } = project({ scenes: [{ source: job.outputs[0].assetId }] });

  const { stdout } = await render('-o', 'new/v1.2 small.webm', '--width', '96', '--quality', 'draft', '--json');
  const path = join(folder, 'new/v1.2 small.webm');
  expect(JSON.parse(stdout)).toMatchObject({ state: 'succeeded', paths: [path] });
  expect(probe(path)).toMatchObject({ codec_name: 'vp9', width: 96, height: 54 });
});

it('saves each listed output in a folder, and refuses to put several in one file', async () => {
  const { folder, render } = project({
    timeline: card,
    outputs: [{ name: 'a.mp4' }, { format: 'jpg', name: 'b.jpg' }],
  });
  expect(await render('-o', 'one.mp4')).toMatchObject({ code: 2, stderr: expect.stringContaining('must be a folder') });
  expect(await render('-o', 'out')).toMatchObject({ code: 0 });
  expect(readdirSync(join(folder, 'out'))).toEqual(['a.mp4', 'b.jpg']);
});

it('replaces a file only with --force', async () => {
  const { folder, render } = project(card);
  const path = join(folder, 'promo.mp4');
  writeFileSync(path, 'precious');
  expect(await render('-o', 'promo.mp4')).toMatchObject({ code: 2, stderr: expect.stringContaining('--force') });
  expect((await render()).stdout).toBe(`${join(folder, 'promo-2.mp4')}\n`);
  expect(readFileSync(path, 'utf8')).toBe('precious');

  await render('-o', 'promo.mp4', '--force');
  expect(probe(path)).toMatchObject({ width: 160 });
  expect(readdirSync(folder)).toEqual(['promo-2.mp4', 'promo.json', 'promo.mp4']);
});

it('times the scenes and saves nothing with --dry-run', async () => {
  const { folder, render } = project(card);
  expect((await render('--dry-run', '-o', 'out')).stdout).toMatch(
    /^scenes\[0\]: start 0 s, length 0.5 s\nLength: 0.5 s/,
  );
  expect(readdirSync(folder)).toEqual(['promo.json']);
});

it.each([
  [{ scenes: [{ source: 'gone.mov' }] }, /^scenes\[0\].source is \S+gone.mov, which does not exist/],
  [{ scenes: [{ background: 'red', duraton: 1 }] }, /^scenes\[0\].duraton is unknown/],
  [[], /^promo.json must hold/],
])('exits with 2 and names the mistake in %j', async (timeline, message) => {
  expect(await project(timeline).render()).toEqual({ code: 2, stdout: '', stderr: expect.stringMatching(message) });
});

it('exits with 3 when there is no server, or no key that it takes', async () => {
  const { folder } = project(card);
  const cases: [Record<string, string>, string][] = [
    [{ RENDERHALL_HOME: tempFolder() }, 'No Renderhall server is running'],
    [{ ...local, RENDERHALL_API_KEY: 'wrong' }, 'refused the key'],
    [{ ...local, RENDERHALL_URL: `${stack.origin}/other` }, 'Set RENDERHALL_API_KEY'],
    [{ ...local, RENDERHALL_URL: stack.origin, RENDERHALL_API_KEY: stack.apiKey }, 'ending in /mcp'],
    [{ ...local, RENDERHALL_URL: `http://127.0.0.1:${await freePort()}/mcp`, RENDERHALL_API_KEY: 'k' }, 'npm start'],
  ];
  for (const [env, message] of cases) {
    const outcome = await runCli(['render', 'promo.json'], env, folder);
    expect(outcome).toMatchObject({ code: 3, stderr: expect.stringContaining(message) });
  }
});

it('cancels the job on Ctrl-C', async () => {
  const { accountId, url, apiKey } = await stack.newAccount();
  const { folder } = project({
    scenes: [
      { source: 'take.mp4', speed: 0.25 },
      { duration: 600, layers: [{ text: 'Slow', fadeIn: 599 }] },
    ],
  });
  makeClip(join(folder, 'take.mp4'), 'testsrc2=s=1280x720');
  const env = { ...local, RENDERHALL_URL: url, RENDERHALL_API_KEY: apiKey };
  const { child, output, ended } = startCli(['render', 'promo.json'], env, folder);
  await until(() => /%, about/.test(output.stderr));

  child.kill('SIGINT');
  expect(await ended).toMatchObject({ code: 130, stdout: '' });
  expect(await stack.database.job.findMany({ where: { accountId } })).toMatchObject([{ state: 'cancelled' }]);
});
