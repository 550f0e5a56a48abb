import { buffer } from 'node:stream/consumers';
import { Injectable } from '@nestjs/common';
import type { CallToolResult, ImageContent } from '@modelcontextprotocol/server';
import { Links, type AssetRecord, type StoredAsset } from '@renderhall/assets';
import type { Job } from '@renderhall/database';
import { AppError } from '@renderhall/errors';
import type { JobWithOutputs } from '@renderhall/jobs';
import { withDownloads } from '@renderhall/mcp-files';
import { ObjectStore } from '@renderhall/storage';
import { structured } from '../mcp/tool.js';
import { outputView } from './asset-view.js';
import { describeProgress, jobView, type JobView } from './job-view.js';

type Output = { download: boolean; asset: AssetRecord };
type Viewable = Omit<Job, 'request' | 'report'> & { outputs: Output[] };

const stored = ({ asset }: Output) => asset as StoredAsset;

/** The caller already has what it added, and an inspection's pictures are in the result itself. */
const offers = (job: Viewable, output: Output) => output.download && !['add_media', 'inspect_media'].includes(job.tool);

/** Turns a job into a tool result. A job has outputs only once they are whole in storage. */
@Injectable()
export class JobResults {
  constructor(
    private readonly links: Links,
    private readonly objects: ObjectStore,
  ) {}

  view(job: Viewable, { links }: { links: boolean }): JobView {
    const urlOf = (output: Output) => (links && offers(job, output) ? this.links.link(output.asset).url : undefined);
    return jobView(
      job,
      job.outputs.map((output) => ({ ...outputView(stored(output)), url: urlOf(output) })),
    );
  }

  /** Outputs come as `targets` for a call that declared `download`, and otherwise as links. */
  async of(
    job: JobWithOutputs | null,
    options: { targets: boolean; includeRequest?: boolean },
  ): Promise<CallToolResult> {
    if (!job) throw new AppError('NOT_FOUND', 'There is no job with that jobId. list_jobs shows the ones there are.');
    const view = this.view(job, { links: !options.targets });
    const request = options.includeRequest ? job.request : undefined;
    const result = structured({ ...view, ...(job.report as object | null), request }, summarize(job, view));

    if (job.state === 'failed') result.isError = true;
    if (job.tool === 'inspect_media') {
      result.content.push(...(await Promise.all(job.outputs.map((output) => this.image(stored(output))))));
    }
    const offered = options.targets ? job.outputs.filter((output) => offers(job, output)) : [];
    return withDownloads(result, await Promise.all(offered.map((output) => this.links.downloadTarget(stored(output)))));
  }

  private async image({ objectKey, mimeType }: StoredAsset): Promise<ImageContent> {
    return { type: 'image', mimeType, data: (await buffer(await this.objects.get(objectKey))).toString('base64') };
  }
}

function summarize(job: Job, { outputs, warnings, error }: JobView): string {
  if (error) return error.message;
  if (job.state === 'cancelled') return 'The job was cancelled.';
  if (job.state !== 'succeeded') return `${describeProgress(job)}. Call get_job with waitSeconds until it ends.`;
  const names = outputs.map(({ name }) => name).join(', ');
  return [names ? `Ready: ${names}.` : 'Done.', ...warnings.map(({ message }) => `Warning: ${message}`)].join('\n');
}
