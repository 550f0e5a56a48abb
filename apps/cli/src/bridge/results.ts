import type { CallToolResult, TextContent } from '@modelcontextprotocol/client';

export const text = (text: string): TextContent => ({ type: 'text', text });

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

/** As a result, since hosts show those to the model and often keep protocol errors from it. */
export const failure = (error: unknown): CallToolResult => ({ isError: true, content: [text(messageOf(error))] });
