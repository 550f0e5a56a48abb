// Calls real providers and spends real money, a few cents in all. See docs/generation.md.
import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { GenerationSettings } from '../../../libs/config/src/generation-settings.js';
import { connectTo, startPrivateStack } from '../../support/index.js';
import { photo } from '../media/support/make.js';
import { hear } from '../media/support/measure.js';

const { env } = process;
const CAP_USD = 0.25;
const TIMEOUT_MS = 600_000;
const given = (setting) => (env[setting] ? it : it.skip);

(env.RENDERHALL_LIVE_TEST === '1' ? describe : describe.skip)('a real provider', () => {
  let stack;
  let client;
  beforeAll(async () => {
    const settings = Object.fromEntries(Object.keys(GenerationSettings.shape).map((name) => [name, env[name] ?? '']));
    stack = await startPrivateStack({ settings: { ...settings, RENDERHALL_MODELS: '' } });
    await stack.database.account.updateMany({ data: { monthlyCapUsd: CAP_USD } });
    client = await connectTo(stack);
  });
  afterAll(async () => {
    await client.close();
    await stack.stop();
  });

  for (const [setting, request] of [
    ['FAL_KEY', () => ({ model: 'nano-banana-edit', inputs: { images: 'halves.png' }, files: [photo()] })],
    ['REPLICATE_API_TOKEN', () => ({ model: 'flux-schnell' })],
    ['COMFYUI_URL', () => ({ model: 'comfyui-sdxl' })],
  ] as const) {
    given(setting)(
      `makes a picture with ${setting}`,
      async () => {
        const { job } = await client.run('generate', { prompt: 'A lighthouse, in red and blue', ...request() });
        expect(job.outputs[0].kind).toBe('still');
        expect(job.outputs[0].width).toBeGreaterThan(255);
      },
      TIMEOUT_MS,
    );
  }

  given('RENDERHALL_SPEECH_URL')(
    'speaks',
    async () => {
      const { job, paths } = await client.run('speak', { text: 'The tide comes in twice a day.' });
      expect(job.warnings).toEqual([]);
      expect(hear(paths[0]).peak()).toBeGreaterThan(-30);
    },
    TIMEOUT_MS,
  );

  given('RENDERHALL_TRANSCRIPTION_URL')(
    'transcribes',
    async () => {
      const { job } = await client.run('speak', { text: 'The water comes in twice a day.', voice: 'draft-female' });
      const { paths } = await client.run('transcribe', { source: job.outputs[0].assetId, language: 'en' });
      expect(readFileSync(paths[0], 'utf8')).toMatch(/water.*twice/is);
    },
    TIMEOUT_MS,
  );
});
