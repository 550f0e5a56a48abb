import type { CallToolResult, TextContent } from '@modelcontextprotocol/client';
import { messageOf } from '../client/refusals.js';

export const text = (text: string): TextContent => ({ type: 'text', text });

/** As a result, since hosts show those to the model and often keep protocol errors from it. */
export const failure = (error: unknown): CallToolResult => ({ isError: true, content: [text(messageOf(error))] });
