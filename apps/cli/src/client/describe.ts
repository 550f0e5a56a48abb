import { DryRun } from '@renderhall/timeline';
import { z } from 'zod';
import { bytes, table } from '../table.js';

const Asset = z.object({
  assetId: z.string(),
  name: z.string(),
  state: z.string().optional(),
  size: z.number().optional(),
  duration: z.number().optional(),
  width: z.number().optional(),
  height: z.number().optional(),
});
const Job = z.object({
  jobId: z.string(),
  tool: z.string(),
  state: z.string(),
  createdAt: z.string(),
  label: z.string().optional(),
  outputs: z.array(Asset),
});
const Inspection = z.object({
  loudness: z.number().nullish(),
  truePeak: z.number().nullish(),
  cuts: z.array(z.number()).default([]),
  silences: z.array(z.object({ from: z.number(), to: z.number() })).default([]),
});
const Model = z.object({
  id: z.string(),
  kind: z.string(),
  description: z.string(),
  price: z.object({ usd: z.number(), per: z.string() }).nullable(),
});
const Fields = z.looseObject({ outputs: z.array(Asset).default([]), text: z.string().optional() });

export const stateOf = (content: unknown) => Job.pick({ state: true }).parse(content).state;
export const describeJobId = (content: unknown) => [Job.parse(content).jobId];
export const describeLink = (content: unknown) => [z.object({ url: z.string() }).parse(content).url];
export const describeOutputs = (content: unknown) => table(Job.parse(content).outputs.map(assetRow));
export const describeAssets = (content: unknown) =>
  table(
    z
      .object({ assets: z.array(Asset) })
      .parse(content)
      .assets.map(assetRow),
  );

export function describeJobs(content: unknown): string[] {
  const { jobs } = z.object({ jobs: z.array(Job) }).parse(content);
  const names = ({ outputs }: z.infer<typeof Job>) => outputs.map(({ name }) => name).join(', ');
  return table(jobs.map((job) => [job.jobId, job.state, job.tool, job.createdAt, job.label ?? names(job)]));
}

/** A line for each field, so that those of a newer server show too. Warnings are on stderr already. */
export function describeFields(content: unknown): string[] {
  const { outputs, text, warnings: _shown, ...fields } = Fields.parse(content);
  const rows = Object.entries(fields).map(([name, value]) => [
    name,
    typeof value === 'string' ? value : JSON.stringify(value),
  ]);
  const outputRows = table(outputs.map(assetRow)).map((line) => ['output', line]);
  return [...table([...rows, ...outputRows]), ...(text ? ['', text.replace(/[^\P{Cc}\n\t]/gu, '')] : [])];
}

export function describeInspection(content: unknown): string[] {
  const { loudness, truePeak, cuts, silences } = Inspection.parse(content);
  return table([
    ['loudness', typeof loudness === 'number' ? `${loudness} LUFS, true peak ${truePeak} dBTP` : 'none'],
    ['cuts', cuts.map(seconds).join(', ') || 'none'],
    ['silences', silences.map(({ from, to }) => `${from} to ${seconds(to)}`).join(', ') || 'none'],
  ]);
}

export function describeModels(content: unknown): string[] {
  return table(
    z
      .object({ models: z.array(Model) })
      .parse(content)
      .models.map(({ id, kind, price, description }) => {
        return [
          id,
          kind,
          !price ? 'unpriced' : price.usd > 0 ? `${dollars(price.usd)} a ${price.per}` : 'free',
          description,
        ];
      }),
  );
}

export function describeDryRun(content: unknown): string[] {
  const { duration, scenes, estimate } = DryRun.parse(content);
  return [
    ...scenes.map(
      (scene, index) => `scenes[${index}]: start ${seconds(scene.start)}, length ${seconds(scene.duration)}`,
    ),
    `Length: ${seconds(duration)}. Time to render: ${seconds(estimate.seconds)}. Cost: ${dollars(estimate.costUsd)}.`,
  ];
}

export const dollars = (value: number | null) => (value === null ? 'unknown' : `$${value}`);
const seconds = (value: number | null) => (value === null ? 'unknown' : `${value} s`);

function assetRow({ assetId, state = '', size, duration, width, height, name }: z.infer<typeof Asset>): string[] {
  const weight = size === undefined ? '' : bytes(size);
  return [assetId, state, weight, duration ? seconds(duration) : '', width ? `${width}x${height}` : '', name];
}
