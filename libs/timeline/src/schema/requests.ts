import { z } from 'zod';
import { Output } from './output.js';
import { Timeline } from './timeline.js';
import { Loudness, Source, Time } from './values.js';

const Outputs = z.array(Output).min(1).max(16).optional().describe('Default: one mp4.');

export const RenderRequest = z.strictObject({ timeline: Timeline, outputs: Outputs });
export type RenderRequest = z.infer<typeof RenderRequest>;

export const TranscodeRequest = z.strictObject({
  source: Source,
  outputs: Outputs,
  from: Time.optional(),
  to: Time.optional(),
  loudness: Loudness.optional().describe('LUFS, such as -16.'),
});
export type TranscodeRequest = z.infer<typeof TranscodeRequest>;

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
  z.object({ tool: z.literal('inspect_media'), request: InspectRequest }),
  z.object({ tool: z.literal('add_media'), request: z.object({ sources: z.array(Source) }) }),
]);
export type JobRequest = z.infer<typeof JobRequest>;

/** The requests that make a timeline. */
export type EditRequest = Extract<JobRequest, { tool: 'render' | 'transcode' }>;
