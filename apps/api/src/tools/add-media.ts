import { Injectable } from '@nestjs/common';
import { AppError } from '@renderhall/errors';
import { z } from 'zod';
import { JobStarter, StartedJob } from '../jobs/job-starter.js';
import { ADDS, type Call, type Tool } from '../mcp/tool.js';

@Injectable()
export class AddMedia implements Tool {
  readonly name = 'add_media';
  readonly title = 'Add media';
  readonly description = `Store files for later jobs: video, audio, stills, subtitles (SRT, VTT), fonts or text. Each is checked and measured. The job’s outputs are the new assets, in order, with assetId, duration and size. For a single edit, attach the files to render or transcode instead.`;
  readonly annotations = ADDS;
  readonly input;
  readonly output = StartedJob;

  constructor(private readonly starter: JobStarter) {
    this.input = z.strictObject(starter.arguments);
  }

  run(args: z.output<typeof this.input>, call: Call) {
    if (!args.files?.length) {
      throw new AppError(
        'INVALID_ARGUMENT',
        'files is missing. Attach at least one, from a client that can send files.',
      );
    }
    return this.starter.start({ tool: this.name, request: { sources: args.files.map(({ id }) => id) } }, args, call);
  }
}
