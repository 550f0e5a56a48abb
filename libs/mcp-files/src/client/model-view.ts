import type { CallToolResult, Tool } from '@modelcontextprotocol/client';
import { replaceFileSchemas, type Schema } from '../wire/marked-schema.js';
import { FILES_EXTENSION } from '../wire/settings.js';
import type { LocalFile, LocalFileOptions } from './local-file.js';

type Open = (handle: string, options: LocalFileOptions) => Promise<LocalFile>;

/** A tool as a model should see it: each file argument is a string, such as a path, that the host gives meaning to. */
export function toolForModel(tool: Tool, handleDescription: string): Tool {
  const inputSchema = replaceFileSchemas(tool.inputSchema as Schema, ({ description }) => ({
    type: 'string',
    description: [description, handleDescription].filter(Boolean).join(' '),
  }));
  return { ...tool, inputSchema: inputSchema as Tool['inputSchema'] };
}

/** Turns the model's handles back into files. `open` is where a host decides what the model may name. */
export async function openHandles(tool: Tool, args: Record<string, unknown>, open: Open) {
  return (await opened(tool.inputSchema as Schema, args, open)) as Record<string, unknown>;
}

async function opened(schema: Schema | undefined, value: unknown, open: Open): Promise<unknown> {
  if (!schema) return value;
  const branches = [schema, ...(schema.anyOf ?? []), ...(schema.oneOf ?? [])];

  if (typeof value === 'string') {
    const marked = branches.find((branch) => branch['x-mcp-file']);
    // Where a union takes plain text too, a string is no proof that the model meant a file.
    const isText = branches.some((branch) => branch['type'] === 'string');
    return marked && !isText ? open(value, { digest: marked.required?.includes('digest') }) : value;
  }
  if (Array.isArray(value)) {
    const items = branches.find((branch) => branch.items)?.items;
    return Promise.all(value.map((item) => opened(items, item, open)));
  }
  if (typeof value !== 'object' || value === null) return value;
  if (schema['x-mcp-file']) throw new Error('A file argument takes a handle, not a file’s contents.');

  const entries = Object.entries(value).map(async ([name, member]) => {
    const property = branches.find((branch) => branch.properties?.[name])?.properties?.[name];
    return [name, await opened(property, member, open)];
  });
  return Object.fromEntries(await Promise.all(entries));
}

/** A result as a model should see it: without its targets. */
export function resultForModel(result: CallToolResult): CallToolResult {
  const { [FILES_EXTENSION]: _targets, ..._meta } = result._meta ?? {};
  return { ...result, _meta };
}
