import { Injectable } from '@nestjs/common';
import { InspectRequest } from '@renderhall/timeline';
import { z } from 'zod';
import { JobStarter, StartedJob } from '../jobs/job-starter.js';
import { FETCHES, type Call, type Tool } from '../mcp/tool.js';

@Injectable()
export class InspectMedia implements Tool {
  readonly name = 'inspect_media';
  readonly title = 'Look at media';
  readonly description = `See and measure a file before you edit it, or an output after. Returns a time-stamped contact sheet as an image, with the loudness and the times of cuts and silences. Narrow it with from and to, or give at for single frames. source is an assetId, an https URL or the name of an attached file.`;
  readonly annotations = FETCHES;
  readonly input;
  readonly output = StartedJob.extend({
    loudness: z.number().nullable().describe('LUFS. Null for silence.'),
    truePeak: z.number().nullable().describe('dBTP.'),
    cuts: z.array(z.number()),
    silences: z.array(z.object({ from: z.number(), to: z.number() })),
    shown: z.array(z.number()).describe('The time of each frame in the images.'),
  });

  constructor(private readonly starter: JobStarter) {
    this.input = z.strictObject({ ...InspectRequest.shape, ...starter.arguments });
  }

  run({ source, from, to, at, ...rest }: z.output<typeof this.input>, call: Call) {
    return this.starter.start({ tool: this.name, request: { source, from, to, at } }, rest, call);
  }
}
