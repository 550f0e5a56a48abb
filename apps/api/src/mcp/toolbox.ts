import { Inject, Injectable, Logger } from '@nestjs/common';
import { ProtocolError, ProtocolErrorCode } from '@modelcontextprotocol/server';
import type { CallToolResult, ServerContext, Tool as ListedTool } from '@modelcontextprotocol/server';
import { AppError } from '@renderhall/errors';
import { FileError } from '@renderhall/mcp-files';
import { parseArguments } from '@renderhall/timeline';
import { z } from 'zod';
import { explain } from '../http/outage.js';
import { Shutdown } from '../http/shutdown.js';
import { accountOf } from './caller.js';
import { Failure, type Tool } from './tool.js';

export const TOOLS = Symbol('TOOLS');

const FILE_ERRORS = {
  invalid: 'INVALID_ARGUMENT',
  'too-large': 'LIMIT_EXCEEDED',
  incomplete: 'UPLOAD_INCOMPLETE',
} as const;

/** Lists and calls the tools. It stands in for `registerTool`, whose errors carry neither a code nor a fix. */
@Injectable()
export class Toolbox {
  private readonly log = new Logger(Toolbox.name);
  readonly listing: ListedTool[];

  constructor(
    @Inject(TOOLS) private readonly tools: Tool[],
    private readonly shutdown: Shutdown,
  ) {
    this.listing = tools.map(({ name, title, description, annotations, meta, input, output }) => ({
      name,
      title,
      description,
      annotations,
      _meta: meta,
      inputSchema: toJsonSchema(input),
      // Some clients hold an error's structure against the schema too.
      outputSchema: toJsonSchema(output.extend({ error: Failure }).partial()),
    }));
  }

  async call(name: string, args: unknown, ctx: ServerContext): Promise<CallToolResult> {
    const tool = this.tools.find((each) => each.name === name);
    if (!tool) throw new ProtocolError(ProtocolErrorCode.InvalidParams, `There is no tool ${name.slice(0, 64)}.`);
    const accountId = accountOf(ctx);
    const signal = AbortSignal.any([ctx.mcpReq.signal, this.shutdown.signal]);
    try {
      return await tool.run(parseArguments(tool.input, args ?? {}), { accountId, ctx, signal });
    } catch (error) {
      if (error instanceof ProtocolError) throw error;
      const err = error instanceof FileError ? new AppError(FILE_ERRORS[error.kind], error.message) : explain(error);
      // A refusal's message can quote the arguments, so only our own faults are logged in full.
      if (err.retryable) this.log.error({ err, tool: name, accountId }, 'tool failed');
      else this.log.log({ code: err.code, tool: name, accountId }, 'call refused');
      return {
        isError: true,
        content: [{ type: 'text', text: err.message }],
        structuredContent: { error: err.failure },
      };
    }
  }
}

/** As the `input` side, an object is closed only if it is strict, so results may gain fields. */
function toJsonSchema(schema: z.ZodObject): ListedTool['inputSchema'] {
  const { $schema: _dialect, ...json } = z.toJSONSchema(schema, {
    io: 'input',
    // These cost a model tokens and tell it nothing.
    override: ({ jsonSchema }) => {
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      if (jsonSchema.minLength === 1) delete jsonSchema.minLength;
      if ((jsonSchema.maxLength ?? 0) >= 2000) delete jsonSchema.maxLength;
      delete jsonSchema.propertyNames;
    },
  });
  return json as ListedTool['inputSchema'];
}
