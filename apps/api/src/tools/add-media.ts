import { Injectable } from '@nestjs/common';
import { AppError } from '@renderhall/errors';
import type { RemoteFile } from '@renderhall/intake';
import { z } from 'zod';
import { JobStarter, StartedJob } from '../jobs/job-starter.js';
import { FETCHES, type Call, type Tool } from '../mcp/tool.js';

const Url = z.string().max(8192);
const Claim = z.string().max(2048);

/** A file as ChatGPT hands it over. */
const Attachment = z.object({
  download_url: Url,
  file_id: Claim,
  mime_type: Claim.optional(),
  file_name: Claim.optional(),
});

@Injectable()
export class AddMedia implements Tool {
  readonly name = 'add_media';
  readonly title = 'Add media';
  readonly description = `Store files for later jobs: video, audio, stills, subtitles (SRT, VTT), fonts or text. Each is checked and measured. The job’s outputs are the new assets, in order, with assetId, duration and size. For a local file that you cannot attach, use create_upload.`;
  readonly annotations = FETCHES;
  readonly meta = { 'openai/fileParams': ['attachments'] };
  readonly input;
  readonly output = StartedJob;

  constructor(private readonly starter: JobStarter) {
    this.input = z.strictObject({
      urls: z.array(Url).optional().describe('https addresses of the files themselves, not of pages.'),
      attachments: z.array(Attachment).optional().describe('Only in ChatGPT: files from the chat.'),
      ...starter.arguments,
    });
  }

  run({ urls = [], attachments = [], ...rest }: z.output<typeof this.input>, call: Call) {
    const remotes: RemoteFile[] = [
      ...urls.map((url, index) => ({ path: `urls[${index}]`, url })),
      ...attachments.map(({ download_url: url, file_id: id, file_name: name, mime_type: mimeType }, index) => {
        return { path: `attachments[${index}]`, url, id, name, mimeType };
      }),
    ];
    if (remotes.length === 0 && !rest.files?.length) {
      throw new AppError('INVALID_ARGUMENT', 'There is nothing to add. Give files or urls, or use create_upload.');
    }
    // Intake fills in the sources, once it has named the assets.
    return this.starter.start({ tool: this.name, request: { sources: [] } }, rest, call, remotes);
  }
}
