import { Injectable } from '@nestjs/common';
import { GenerateRequest } from '@renderhall/timeline';
import { z } from 'zod';
import { JobStarter, StartedJob } from '../jobs/job-starter.js';
import { SHOWN_IN_APP } from '../mcp/app.js';
import { FETCHES, type Call, type Tool } from '../mcp/tool.js';
import { SPENDING } from './arguments.js';

@Injectable()
export class Generate implements Tool {
  readonly name = 'generate';
  readonly title = 'Generate media';
  readonly description = `Make a video, image or sound with an AI model. Find the model, its inputs, params and price with list_models, and quote with dryRun. Every call is charged anew, so after a timeout use get_job. The output’s assetId is a source for render.`;
  readonly annotations = FETCHES;
  readonly meta = SHOWN_IN_APP;
  readonly input;
  readonly output = StartedJob;

  constructor(private readonly starter: JobStarter) {
    this.input = z.strictObject({ ...GenerateRequest.shape, ...starter.arguments, ...SPENDING });
  }

  run({ model, prompt, inputs, params, ...rest }: z.output<typeof this.input>, call: Call) {
    return this.starter.start({ tool: this.name, request: { model, prompt, inputs, params } }, rest, call);
  }
}
