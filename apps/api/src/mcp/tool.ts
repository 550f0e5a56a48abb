import type { CallToolResult, ServerContext, ToolAnnotations } from '@modelcontextprotocol/server';
import { z } from 'zod';

export type Call = {
  accountId: string;
  ctx: ServerContext;
  /** Fires when the caller hangs up or the server is stopping, to end any wait. */
  signal: AbortSignal;
};

export interface Tool<Input extends z.ZodObject = z.ZodObject> {
  readonly name: string;
  readonly title: string;
  readonly description: string;
  readonly annotations: ToolAnnotations;
  readonly meta?: Record<string, unknown>;
  readonly input: Input;
  readonly output: z.ZodObject;
  /** Throws an AppError for whatever the caller should be told. */
  run(args: z.output<Input>, call: Call): Promise<CallToolResult>;
}

export const READS: ToolAnnotations = { readOnlyHint: true, openWorldHint: false };
export const ADDS: ToolAnnotations = {
  readOnlyHint: false,
  destructiveHint: false,
  idempotentHint: false,
  openWorldHint: false,
};
/** For a tool that takes URLs. */
export const FETCHES: ToolAnnotations = { ...ADDS, openWorldHint: true };
export const DESTROYS: ToolAnnotations = {
  readOnlyHint: false,
  destructiveHint: true,
  idempotentHint: true,
  openWorldHint: false,
};

export const Failure = z.object({ code: z.string(), message: z.string() });

/** Some hosts show a model only the text and others only the structure, so each holds everything. */
export function structured(structuredContent: Record<string, unknown>, summary?: string): CallToolResult {
  const texts = [...(summary ? [summary] : []), JSON.stringify(structuredContent)];
  return { content: texts.map((text) => ({ type: 'text', text })), structuredContent };
}
