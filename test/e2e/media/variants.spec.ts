import { expect, it } from '@jest/globals';
import { parse } from 'csv-parse/sync';
import { flat, lavfi, make, STILL, write } from './support/make.js';
import { is, watch } from './support/measure.js';
import { run } from './support/studio.js';

const SMALL = { width: 160, height: 90, fps: 10 };
const greeting = { duration: 1, layers: [{ text: 'Hi {{name}}', fontSize: 20 }] };
const manifestOf = ({ texts }) => parse(texts.at(-1), { bom: true, columns: true });

it('encodes what rows share once, and lists them in a manifest whose cells stay text', async () => {
  // As Excel saves it in much of Europe.
  const csv = write('people.csv', '\ufeffname;state\r\nZoë;"a;b"\r\n=1+1;007\r\n../Zoë;{{name}}\r\n;\r\n');
  const timeline = { ...SMALL, scenes: [greeting, { background: 'blue', duration: 3 }] };
  const made = await run('render', { timeline, outputs: [{ name: '{{name}}.mp4' }], variants: csv });
  expect(made.job.outputs.map(({ name }) => name)).toEqual(['Zoë.mp4', '=1+1.mp4', '..-Zoë.mp4', 'manifest.csv']);
  expect(made.job.stats).toEqual({ framesEncoded: 60, framesCached: 60, framesCopied: 0, rows: 3, rowsFailed: 0 });

  const videos = made.paths.slice(0, 3).map(watch);
  expect(videos.map((video) => video.at(2).color())).toEqual(['blue', 'blue', 'blue']);
  expect(new Set(videos.map((video) => video.at(0.5).find(is('white')).count)).size).toBe(3);
  expect(manifestOf(made)).toMatchObject([
    { row: '1', name: 'Zoë', state: 'a;b', state_: 'succeeded', assetId: made.job.outputs[0].assetId },
    { name: "'=1+1", state: '007', output: "'=1+1.mp4" },
    { state: '{{name}}' },
  ]);
});

it('takes sources from cells, and reports a failed row without losing the others', async () => {
  const files = [
    ...['red', 'lime'].map((color) => make(`${color}.png`, lavfi(flat(color, 1)), STILL)),
    write('torn.png', Buffer.alloc(99, 1)),
  ];
  const variants = ['red', 'torn', 'absent', 'lime'].map((photo) => ({ photo }));
  const timeline = { ...SMALL, scenes: [{ source: '{{photo}}.png', duration: 0.5, fit: 'cover' }] };
  const made = await run('render', { timeline, variants, files });
  expect(made.job.outputs.map(({ name }) => name)).toEqual(['render-1.mp4', 'render-4.mp4', 'manifest.csv']);
  expect(made.paths.slice(0, 2).map((path) => watch(path).at(0).color())).toEqual(['red', 'green']);
  expect(made.job.warnings.map(({ code }) => code)).toEqual(['ROW_FAILED', 'ROW_FAILED']);
  expect(manifestOf(made).map(({ state, error }) => `${state} ${error}`)).toEqual([
    'succeeded ',
    expect.stringMatching(/^failed torn.png cannot be read/),
    'failed scenes[0].source names absent.png, which does not exist.',
    'succeeded ',
  ]);

  const { job } = await run('get_media', { assetId: made.job.outputs[1].assetId });
  expect(job.provenance.sources.map(({ name }) => name)).toEqual(['lime.png']);
  const { request } = (await run('get_job', { jobId: made.job.jobId, includeRequest: true })).job;
  expect((await run('render', request)).job.stats).toMatchObject({ framesEncoded: 0, rowsFailed: 2 });
});

it('refuses a missing column before there is a job', async () => {
  const timeline = { ...SMALL, scenes: [greeting] };
  for (const variants of [
    [{ name: 'Ada' }, { nmae: 'Bo' }],
    write('typo.csv', `nmae,notes\n${`Ada,${'x'.repeat(99_000)}\n`.repeat(20)}`),
  ]) {
    await expect(run('render', { timeline, variants, label: 'typo' })).rejects.toThrow(
      /scenes\[0\].layers\[0\].text uses {{name}}, but (variants\[1\]|typo.csv) has no such column. The nearest is/,
    );
  }
  expect((await run('list_jobs', { query: 'typo' })).job.jobs).toEqual([]);
});

it('speaks each row in its own voice, from a CSV that has to be uploaded', async () => {
  const variants = write(
    'voices.csv',
    `voice,line,notes\ndraft-male,Hello.,${'x'.repeat(99_000)}\ndraft-female,Hello.,${' '.repeat(1e6)}`,
  );
  const timeline = { scenes: [{ narration: { text: '{{line}}', voice: '{{voice}}' } }] };
  const { job } = await run('render', { timeline, outputs: [{ name: '{{voice}}.wav' }], variants });
  expect(job.outputs.map(({ name }) => name)).toEqual(['draft-male.wav', 'draft-female.wav', 'manifest.csv']);
  expect(job.outputs[0].sha256).not.toBe(job.outputs[1].sha256);
});
