import { Injectable } from '@nestjs/common';
import { McpServer } from '@modelcontextprotocol/server';
import { Config } from '@renderhall/config';
import { version } from '../package.js';
import { registerApp } from './app.js';
import { throwAsProtocolError } from './faults.js';
import { Files } from './files.js';
import { readGuides } from './resources.js';
import { JobTasks } from './tasks.js';
import { Toolbox } from './toolbox.js';

const INSTRUCTIONS = `Renderhall edits, converts and inspects video and audio. You never handle file bytes or ffmpeg.

- A source is an assetId, an https URL, or the name of a file attached in the same call's files. The server cannot read local paths.
- If the tools have no files argument, send a local file with create_upload: by curl, or by giving the user its page.
- For one edit, attach the files to render or transcode. To work on footage over several calls, send it once with add_media.
- Look before you cut: inspect_media shows frames and finds cuts and silences. Run it on an output to check your work.
- Narration can be text: it is voiced, and captions can follow it. list_models shows the voices and the models for generate, with prices. Quote with dryRun, and bound a job with maxCostUsd.
- Every output is an asset, so it can be the source of the next job.
- To revise, send the whole timeline again. Only what changed is encoded again. get_job with includeRequest returns the last one.
- If a job is still queued or running, call get_job with waitSeconds. Do not start it again.
- Times are seconds or "1:41:02.5". Errors name the field and the fix.
- renderhall://docs/authoring.md has recipes, and renderhall://examples/ has whole requests.`;

/** Makes the server that answers one request. All that is costly was built at boot. */
@Injectable()
export class ServerFactory {
  private readonly guides = readGuides();

  constructor(
    private readonly toolbox: Toolbox,
    private readonly files: Files,
    private readonly tasks: JobTasks,
    private readonly config: Config,
  ) {}

  /** `method` is the request's, if known. A task is polled often, and needs no resources. */
  create(method?: string | null): McpServer {
    const mcp = new McpServer(
      { name: 'renderhall', title: 'Renderhall', version },
      {
        instructions: INSTRUCTIONS,
        capabilities: { resources: { listChanged: false } },
        extensions: [this.files, this.tasks.extension],
      },
    );
    const { server } = mcp;
    server.registerCapabilities({ tools: { listChanged: false } });
    server.setRequestHandler('tools/list', () => ({ tools: this.toolbox.listing }));
    server.setRequestHandler('tools/call', ({ params }, ctx) => this.toolbox.call(params.name, params.arguments, ctx));
    for (const taskMethod of ['tasks/get', 'tasks/update', 'tasks/cancel']) {
      server.use(taskMethod, (request, ctx, next) => next(request, ctx).catch(throwAsProtocolError));
    }
    if (method?.startsWith('tasks/')) return mcp;
    for (const { uri, name, description, mimeType, text } of this.guides) {
      mcp.registerResource(name, uri, { description, mimeType }, () => ({ contents: [{ uri, mimeType, text }] }));
    }
    registerApp(mcp, this.config.api.publicUrl);
    return mcp;
  }
}
