import { z } from 'zod';
import { Output, SPOKEN_FORMATS } from './output.js';
import { Timeline } from './timeline.js';
import { Language, Loudness, Source, text, Time } from './values.js';
import { Variants } from './variants.js';

const Outputs = z.array(Output).min(1).max(16).optional().describe('Default: one mp4.');

export const RenderRequest = z.strictObject({
  timeline: Timeline,
  outputs: Outputs,
  variants: Variants.optional().describe(
    'Rows, or a CSV source. Each row makes its own outputs, filling {{column}} in texts, sources and output names.',
  ),
});
export type RenderRequest = z.infer<typeof RenderRequest>;

export const TranscodeRequest = z.strictObject({
  source: Source,
  outputs: Outputs,
  from: Time.optional(),
  to: Time.optional(),
  loudness: Loudness.optional().describe('LUFS, such as -16.'),
});
export type TranscodeRequest = z.infer<typeof TranscodeRequest>;

export const SpeakRequest = z.strictObject({
  text: text(2e6).optional(),
  source: Source.optional().describe('A text or Markdown file, instead of text.'),
  voice: text(200).optional().describe('From list_models.'),
  loudness: TranscodeRequest.shape.loudness,
  outputs: z
    .array(Output.omit({ width: true, height: true, at: true }).extend({ format: z.enum(SPOKEN_FORMATS).optional() }))
    .min(1)
    .max(16)
    .optional()
    .describe('Default: one mp3.'),
});
export type SpeakRequest = z.infer<typeof SpeakRequest>;

export const TranscribeRequest = z.strictObject({
  source: Source,
  language: Language.optional().describe('Such as "en". Default: detected.'),
});

const MAX_PARAM_CHARACTERS = 100_000;

/** Any JSON that Postgres can hold. The model's own schema judges the rest. */
const Param = z
  .unknown()
  .refine((value) => JSON.stringify(value).length <= MAX_PARAM_CHARACTERS, {
    error: `Keep it to ${MAX_PARAM_CHARACTERS} characters. Send a file as one of the inputs.`,
    abort: true,
  })
  .refine(
    (value) => !/\\u(0000|d[89a-f])/.test(JSON.stringify(value).replaceAll('\\\\', '')),
    'Remove the NUL or the broken character.',
  ) as z.ZodType<z.core.util.JSONType>;

export const GenerateRequest = z.strictObject({
  model: text(200).describe('An id from list_models.'),
  prompt: text(20_000),
  inputs: z
    .record(text(100), z.union([Source, z.array(Source).min(1).max(16)]))
    .optional()
    .describe('Reference files as sources, by the names that the model lists.'),
  params: z.record(text(100), Param).optional().describe('By the model’s params schema.'),
});
export type GenerateRequest = z.infer<typeof GenerateRequest>;

export const InspectRequest = z.strictObject({
  source: Source,
  from: Time.optional(),
  to: Time.optional(),
  at: z.array(Time).min(1).max(12).optional().describe('Show these frames instead of a contact sheet.'),
});
export type InspectRequest = z.infer<typeof InspectRequest>;

/** A job's `tool` and `request`, as its row holds them. Every source in it is an asset id. */
export const JobRequest = z.discriminatedUnion('tool', [
  z.object({ tool: z.literal('render'), request: RenderRequest }),
  z.object({ tool: z.literal('transcode'), request: TranscodeRequest }),
  z.object({ tool: z.literal('speak'), request: SpeakRequest }),
  z.object({ tool: z.literal('transcribe'), request: TranscribeRequest }),
  z.object({ tool: z.literal('generate'), request: GenerateRequest }),
  z.object({ tool: z.literal('inspect_media'), request: InspectRequest }),
  z.object({ tool: z.literal('add_media'), request: z.object({ sources: z.array(Source) }) }),
]);
export type JobRequest = z.infer<typeof JobRequest>;

/** The requests that make a timeline. */
export type EditRequest = Extract<JobRequest, { tool: (typeof EDITS)[number] }>;
const EDITS = ['render', 'transcode', 'speak', 'transcribe'] as const;

export const isEdit = (job: JobRequest): job is EditRequest => EDITS.some((tool) => tool === job.tool);
