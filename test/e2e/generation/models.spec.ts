import { readFileSync } from 'node:fs';
import { describe, expect, it } from '@jest/globals';
import { until } from '../../support/index.js';
import { photo, sine, write } from '../media/support/make.js';
import { watch } from '../media/support/measure.js';
import { hallWith } from './hall.js';
import { KEYS } from './stand-in.js';

const CATALOGUE = `{
  "builtIn": true,
  "models": [
    // No price.
    { "id": "unpriced", "kind": "image", "provider": "fal", "model": "fal-ai/app", "request": { "prompt": "{{prompt}}" } },
    { "id": "workflow", "kind": "video", "provider": "comfyui", "inputs": { "image": { "kind": "image" } },
      "request": { "1": { "inputs": { "text": "{{prompt}}", "image": "{{image}}" } } } },
  ]
}`;
const hall = hallWith(() => ({ RENDERHALL_MODELS: write('models.json', CATALOGUE) }));

const FAL = { model: 'kling-text-to-video', usd: 0.35 };
const REPLICATE = { model: 'seedance-lite', usd: 0.18 };
const COMFYUI = { model: 'workflow', usd: 0 };

const charged = (jobId, state) => until(() => hall.stack.database.charge.count({ where: { jobId, state } }));

async function start({ model }, script) {
  const [account, run] = [await hall.account(), hall.standIn.script(script)];
  const { jobId } = await account.call('generate', { model, prompt: run.prompt, waitSeconds: 0 });
  return { account, run, jobId };
}

it('lists a model, quotes it, generates from a reference file, and uses the clip in a timeline', async () => {
  const [account, run] = [await hall.account(), hall.standIn.script()];
  const { models } = await account.call('list_models', { kind: 'video', query: 'IMAGE-to' });
  expect(models).toMatchObject([
    {
      id: 'kling-image-to-video',
      price: { usd: 0.07, per: 'second' },
      inputs: { image: { required: true } },
      params: { properties: { duration: { enum: [5, 10] } } },
    },
  ]);
  const request = {
    model: models[0].id,
    prompt: run.prompt,
    inputs: { image: 'halves.png' },
    params: { duration: 10 },
    files: [photo()],
  };
  expect(await account.call('generate', { ...request, dryRun: true })).toMatchObject({
    duration: 10,
    estimate: { costUsd: 0.7 },
  });
  expect([run.submits, await account.spent()]).toEqual([[], 0]);

  const { job } = await account.run('generate', { ...request, maxCostUsd: 0.7 });
  expect(job).toMatchObject({ costUsd: 0.7, outputs: [{ name: 'kling-image-to-video.mp4', width: 160, duration: 1 }] });
  expect(hall.standIn.uploads.pop()).toEqual(readFileSync(photo()));
  expect(run.submits).toEqual([
    {
      path: '/fal-ai/kling-video/v2.5-turbo/pro/image-to-video',
      body: { prompt: run.prompt, image_url: 'https://files.invalid/reference', duration: '10' },
    },
  ]);

  const { assetId, sha256 } = job.outputs[0];
  const edit = await account.run('render', {
    timeline: { scenes: [{ background: 'red', duration: 0.5 }, { source: assetId }] },
  });
  expect([0.2, 1.2].map((time) => watch(edit.paths[0]).at(time).color())).toEqual(['red', 'green']);
  expect((await account.call('get_media', { assetId: edit.job.outputs[0].assetId })).provenance).toEqual({
    tool: 'render',
    renderer: {
      name: 'Renderhall',
      version: JSON.parse(readFileSync('package.json', 'utf8')).version,
      ffmpeg: expect.stringMatching(/^\d/),
    },
    sources: [{ assetId, sha256, name: 'kling-image-to-video.mp4' }],
    models: [
      {
        id: models[0].id,
        kind: 'video',
        provider: 'fal',
        model: run.submits[0].path.slice(1),
        prompt: run.prompt,
        params: { duration: 10 },
      },
    ],
  });

  await account.run('generate', request);
  expect([run.submits.length, await account.spent()]).toEqual([2, 1.4]);
});

it.each([
  [
    REPLICATE,
    (prompt) => ({
      input: {
        prompt,
        image: 'https://files.invalid/reference',
        duration: 5,
        aspect_ratio: '16:9',
        resolution: '720p',
      },
    }),
  ],
  [COMFYUI, (text) => ({ prompt: { 1: { inputs: { text, image: 'reference.png' } } } })],
])('sends %j its reference file, and the prompt as it was written', async ({ model, usd }, bodyOf) => {
  const [account, run] = [await hall.account(usd), hall.standIn.script()];
  const prompt = `${run.prompt} "{{image}}" $& \\`;
  const { job } = await account.run('generate', { model, prompt, inputs: { image: 'halves.png' }, files: [photo()] });
  expect([job.costUsd, job.outputs.length, run.submits.map(({ body }) => body)]).toEqual([usd, 1, [bodyOf(prompt)]]);
  expect(hall.standIn.uploads.pop()).toEqual(readFileSync(photo()));
});

it.each([
  [{ params: { duration: 7 } }, 'INVALID_ARGUMENT', 'params.duration must be one of [5,10]'],
  [{ params: { aspect_ratio: '1:1' } }, 'INVALID_ARGUMENT', 'The nearest is "aspectRatio"'],
  [{ model: 'kling-text-to-vidoe' }, 'INVALID_ARGUMENT', 'The nearest is "kling-text-to-video"'],
  [{ model: 'kling-image-to-video' }, 'INVALID_ARGUMENT', 'inputs.image is missing'],
  [
    { model: 'seedance-lite', inputs: { image: 'tone.wav' }, files: [sine(400, 1, 0.2, 'tone')] },
    'INVALID_ARGUMENT',
    'inputs.image must be a still',
  ],
  [{ model: 'unpriced' }, 'NOT_CONFIGURED', 'has no price'],
  [{ maxCostUsd: 0.34 }, 'OVER_BUDGET', 'This would cost $0.35, and maxCostUsd is 0.34'],
  [{ params: { duration: 10 } }, 'OVER_BUDGET', '$0.5 left of its monthly cap'],
])('refuses %j before anything is spent', async (change, code, message) => {
  const [account, run] = [await hall.account(0.5), hall.standIn.script()];
  const { error } = await account.call('generate', { model: FAL.model, prompt: run.prompt, ...change });
  expect([error, run.submits, await account.spent()]).toEqual([
    { code, message: expect.stringContaining(message) },
    [],
    0,
  ]);
});

it('lets no more of 50 racing calls through than the cap pays for', async () => {
  const [account, run] = [await hall.account(1.1), hall.standIn.script()];
  const calls = Array.from({ length: 50 }, () =>
    account.call('generate', { model: FAL.model, prompt: run.prompt, waitSeconds: 50 }),
  );
  const outcomes = Object.groupBy(await Promise.all(calls), (job: any) => job.error?.code ?? job.state);
  expect([outcomes.succeeded.length, outcomes.OVER_BUDGET.length, run.submits.length, await account.spent()]).toEqual([
    3, 47, 3, 1.05,
  ]);
});

describe('a fault', () => {
  const [OK, FAILED, UNKNOWN] = ['succeeded', 'GENERATION_FAILED', 'OUTCOME_UNKNOWN'];
  const COMMON = [
    ['a connection dropped on submit', { submit: ['drop'] }, UNKNOWN, 1, 'charged'],
    ['a 503 on submit', { submit: [503] }, UNKNOWN, 1, 'charged'],
    ['a 429 on submit', { submit: [429] }, OK, 2, 'charged'],
    ['a 422 on submit', { submit: [422] }, FAILED, 1, 'free'],
    ['a 504, a 429 and a drop on poll', { poll: [504, 429, 'drop'] }, OK, 1, 'charged'],
    ['a cut download', { download: ['cut', 503] }, OK, 1, 'charged'],
    ['an output that has expired', { state: 'expired' }, FAILED, 1, 'charged'],
    ['a file that has expired', { download: [404] }, FAILED, 1, 'charged'],
    ['a failed run (at fal, COMPLETED with a 422 result)', { state: 'failed' }, FAILED, 1, 'free'],
  ];
  it.concurrent.each([
    ...[FAL, REPLICATE, COMFYUI].flatMap((provider) => COMMON.map((fault) => [provider, ...fault])),
    [FAL, 'a 504 on result', { result: [504] }, OK, 1, 'charged'],
    [FAL, 'a result that is no media', { file: write('page.mp4', '<html>') }, 'MEDIA_UNREADABLE', 1, 'charged'],
  ])('%j: %s', async (provider: any, _, script, outcome, submits, billing) => {
    const { account, run, jobId } = await start(provider, script);
    const job = await account.ended(jobId);
    const usd = billing === 'free' ? 0 : provider.usd;
    expect([job.error?.code ?? job.state, run.submits.length, job.costUsd, await account.spent()]).toEqual([
      outcome,
      submits,
      usd,
      usd,
    ]);
  });

  it.concurrent.each(
    [FAL, REPLICATE, COMFYUI].flatMap((provider) => [
      [provider, 'while it is queued', { state: 'queued' }, 0],
      [provider, 'while it runs', { state: 'running' }, provider.usd],
      [provider, 'as it completes', { state: 'queued', onCancel: 'done' }, provider.usd],
    ]),
  )('%j: a cancel %s', async (provider, _, script, usd) => {
    const { account, run, jobId } = await start(provider, script);
    await charged(jobId, 'accepted');
    await account.call('cancel_job', { jobId });
    await charged(jobId, 'settled');
    expect(await account.ended(jobId)).toMatchObject({ state: 'cancelled', outputs: [], costUsd: usd });
    expect([run.submits.length, run.cancels, await account.spent()]).toEqual([1, 1, usd]);
  });
});

it('polls on after its worker is killed, and never sends again what was unanswered then', async () => {
  const accepted = await Promise.all(
    [FAL, REPLICATE, COMFYUI].map((provider) => start(provider, { state: 'running' })),
  );
  const unanswered = await start(FAL, { submit: ['hang'] });
  await Promise.all([
    ...accepted.map(({ jobId }) => charged(jobId, 'accepted')),
    until(() => unanswered.run.submits.length),
  ]);
  await hall.stack.restart('worker-1', 'SIGKILL');
  for (const { run } of accepted) run.state = 'done';

  const all = [...accepted, unanswered];
  const jobs = await Promise.all(all.map(({ account, jobId }) => account.ended(jobId)));
  expect(jobs.map((job) => job.error?.code ?? job.state)).toEqual([
    'succeeded',
    'succeeded',
    'succeeded',
    'OUTCOME_UNKNOWN',
  ]);
  expect(all.map(({ run }) => run.submits.length)).toEqual([1, 1, 1, 1]);
  const logs = hall.stack.logs('worker-1') + hall.stack.logs('api');
  expect(Object.values(KEYS).filter((key) => logs.includes(key))).toEqual([]);
});
