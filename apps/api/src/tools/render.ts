import { Injectable } from '@nestjs/common';
import { RenderRequest } from '@renderhall/timeline';
import { z } from 'zod';
import { JobStarter, StartedJob } from '../jobs/job-starter.js';
import { SHOWN_IN_APP } from '../mcp/app.js';
import { FETCHES, type Call, type Tool } from '../mcp/tool.js';
import { SPENDING } from './arguments.js';

@Injectable()
export class Render implements Tool {
  readonly name = 'render';
  readonly title = 'Render a timeline';
  readonly description = `Edit video or audio from a timeline, and get finished files. Scenes play one after another, so never add up start times. A source is an assetId, an https URL or the name of an attached file. Times are seconds or "1:41:02.5". Rotation, HDR, frame rates and missing sound are handled for you.

Example timeline: {"scenes":[{"background":"#102030","duration":3,"layers":[{"text":"Spring launch","style":"title"}]},{"source":"take2.mov","from":12.4,"duration":6,"transition":{"type":"fade"},"layers":[{"text":"Harbour, 6 am","style":"lower-third","start":1,"duration":3}]},{"source":"pier.jpg","motion":"zoom-in","fit":"cover","narration":{"text":"It starts before sunrise."}}],"captions":{"from":"narration"},"layers":[{"source":"logo.png","position":"top right","width":"12%"}],"audio":[{"source":"music.mp3","volume":0.5,"loop":true,"duck":true,"fadeOut":2}],"loudness":-16}

List several outputs to get 16:9 and 9:16, or a video and an mp3, from one call. To revise, send the whole timeline again: only what changed is encoded. Read the warnings, and look at the result with inspect_media.`;
  readonly annotations = FETCHES;
  readonly meta = SHOWN_IN_APP;
  readonly input;
  readonly output = StartedJob;

  constructor(private readonly starter: JobStarter) {
    this.input = z.strictObject({ ...RenderRequest.shape, ...starter.arguments, ...SPENDING });
  }

  run({ timeline, outputs, variants, ...rest }: z.output<typeof this.input>, call: Call) {
    return this.starter.start({ tool: this.name, request: { timeline, outputs, variants } }, rest, call);
  }
}
