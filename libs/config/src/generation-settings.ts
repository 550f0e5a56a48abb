import { z } from 'zod';
import { baseUrl, count } from './values.js';

const usd = z.coerce.number().min(0);

/** The settings for speech, models and content credentials. The API and the workers need the same values. */
export const GenerationSettings = z.object({
  RENDERHALL_SPEECH_URL: baseUrl
    .optional()
    .describe('An OpenAI-compatible speech server, up to and including its `/v1`.'),
  RENDERHALL_SPEECH_KEY: z.string().optional().describe('Its key. With one, it counts as paid and needs a price.'),
  RENDERHALL_SPEECH_MODEL: z.string().default('kokoro').describe('The `model` that it is asked for.'),
  RENDERHALL_SPEECH_VOICES: z
    .string()
    .default('af_heart,af_bella,am_michael,bf_emma,bm_george')
    .describe('Its voices, with commas between. The first is the default.'),
  RENDERHALL_SPEECH_USD: usd.optional().describe('Its price for a million characters.'),

  RENDERHALL_TRANSCRIPTION_URL: baseUrl
    .optional()
    .describe('An OpenAI-compatible transcription server, with its `/v1`.'),
  RENDERHALL_TRANSCRIPTION_KEY: z
    .string()
    .optional()
    .describe('Its key. With one, it counts as paid and needs a price.'),
  RENDERHALL_TRANSCRIPTION_MODEL: z.string().optional().describe('The `model` that it is asked for, if it needs one.'),
  RENDERHALL_TRANSCRIPTION_USD: usd.optional().describe('Its price for a minute of sound.'),

  RENDERHALL_MODELS: z.string().optional().describe('The path of the model catalogue. Default: the built-in one.'),
  FAL_KEY: z.string().optional().describe('Turns on the fal models.'),
  FAL_QUEUE_URL: baseUrl.default('https://queue.fal.run').describe('Where fal takes requests.'),
  FAL_REST_URL: baseUrl.default('https://rest.fal.ai').describe('Where fal takes reference files.'),
  REPLICATE_API_TOKEN: z.string().optional().describe('Turns on the Replicate models.'),
  REPLICATE_URL: baseUrl.default('https://api.replicate.com/v1').describe('Replicate’s API.'),
  COMFYUI_URL: baseUrl.optional().describe('A ComfyUI server. Turns on the ComfyUI models.'),

  RENDERHALL_C2PA_CERTIFICATE: z
    .string()
    .optional()
    .describe('The path of a PEM certificate chain. With it, outputs are signed.'),
  RENDERHALL_C2PA_KEY: z.string().optional().describe('The path of that certificate’s private key, as PEM.'),

  RENDERHALL_MAX_SPEECH_CHARACTERS: count.default(2e6).describe('Characters of speech in one job.'),
  RENDERHALL_MAX_VARIANTS: count.default(1000).describe('Rows of variants in one job.'),
});
export type GenerationSettings = z.infer<typeof GenerationSettings>;
