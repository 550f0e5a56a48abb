import { Injectable } from '@nestjs/common';
import { TranscodeRequest } from '@renderhall/timeline';
import { z } from 'zod';
import { JobStarter, StartedJob } from '../jobs/job-starter.js';
import { SHOWN_IN_APP } from '../mcp/app.js';
import { FETCHES, type Call, type Tool } from '../mcp/tool.js';

@Injectable()
export class Transcode implements Tool {
  readonly name = 'transcode';
  readonly title = 'Convert a file';
  readonly description = `Convert one file: change its format, size or loudness, trim it with from and to, extract its sound, or make a GIF, a thumbnail or an HLS ladder. source is an assetId, an https URL or the name of an attached file. Example: {"source":"talk.mov","from":"1:30","to":"2:00","outputs":[{"format":"mp4","height":720},{"format":"mp3"}]}. To join sources or add text or music, use render.`;
  readonly annotations = FETCHES;
  readonly meta = SHOWN_IN_APP;
  readonly input;
  readonly output = StartedJob;

  constructor(private readonly starter: JobStarter) {
    this.input = z.strictObject({ ...TranscodeRequest.shape, ...starter.arguments });
  }

  run({ source, outputs, from, to, loudness, ...rest }: z.output<typeof this.input>, call: Call) {
    return this.starter.start({ tool: this.name, request: { source, outputs, from, to, loudness } }, rest, call);
  }
}
