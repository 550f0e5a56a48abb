import type { Links } from '@renderhall/assets';
import type { JobWithOutputs } from '@renderhall/jobs';

/** The body of a webhook. Its links are minted for each attempt, so a late one still has a day to use them. */
export function messageFor(job: JobWithOutputs, links: Links): string {
  const { id: jobId, tool, label, state, error, retryOf, finishedAt } = job;
  const outputs = job.outputs.map(({ asset, download }) => {
    const { id: assetId, name, mimeType, size, sha256 } = asset;
    return { assetId, name, mimeType, size: Number(size), sha256, ...(download && links.link(asset)) };
  });
  const data = { jobId, tool, label, state, error, retryOf, outputs };
  return JSON.stringify(
    { type: `job.${state}`, timestamp: finishedAt, data },
    (_, value: unknown) => value ?? undefined,
  );
}
