import { Injectable } from '@nestjs/common';
import { SpeakRequest } from '@renderhall/timeline';
import { z } from 'zod';
import { JobStarter, StartedJob } from '../jobs/job-starter.js';
import { SHOWN_IN_APP } from '../mcp/app.js';
import { FETCHES, type Call, type Tool } from '../mcp/tool.js';
import { SPENDING } from './arguments.js';

@Injectable()
export class Speak implements Tool {
  readonly name = 'speak';
  readonly title = 'Read text aloud';
  readonly description = `Turn text or Markdown into speech, from a sentence to a book. Headings become chapters: ask for m4b for an audiobook. Only changed sentences are voiced again. To narrate a video, put narration.text in render instead.`;
  readonly annotations = FETCHES;
  readonly meta = SHOWN_IN_APP;
  readonly input;
  readonly output = StartedJob;

  constructor(private readonly starter: JobStarter) {
    this.input = z.strictObject({ ...SpeakRequest.shape, ...starter.arguments, ...SPENDING });
  }

  run({ text, source, voice, loudness, outputs, ...rest }: z.output<typeof this.input>, call: Call) {
    return this.starter.start({ tool: this.name, request: { text, source, voice, loudness, outputs } }, rest, call);
  }
}
