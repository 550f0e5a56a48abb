import { Injectable } from '@nestjs/common';
import { TranscribeRequest } from '@renderhall/timeline';
import { z } from 'zod';
import { JobStarter, StartedJob } from '../jobs/job-starter.js';
import { FETCHES, type Call, type Tool } from '../mcp/tool.js';
import { SPENDING } from './arguments.js';

@Injectable()
export class Transcribe implements Tool {
  readonly name = 'transcribe';
  readonly title = 'Transcribe speech';
  readonly description = `Make a word-timed VTT of a recording. Read it with get_media, or use it as a scene’s subtitles. To caption a video in one call, use render with captions.from "speech".`;
  readonly annotations = FETCHES;
  readonly input;
  readonly output = StartedJob;

  constructor(private readonly starter: JobStarter) {
    this.input = z.strictObject({ ...TranscribeRequest.shape, ...starter.arguments, ...SPENDING });
  }

  run({ source, language, ...rest }: z.output<typeof this.input>, call: Call) {
    return this.starter.start({ tool: this.name, request: { source, language } }, rest, call);
  }
}
