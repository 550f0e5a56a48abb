import type { Tool } from '@modelcontextprotocol/server';
import type { Folders } from './folders.js';

export const WAIT_FOR_CALL: Tool = {
  name: 'wait_for_call',
  title: 'Wait for a call',
  description: 'Keep waiting for a call that answered "Not finished yet" with a callId, and get its result.',
  annotations: { readOnlyHint: true, openWorldHint: false },
  inputSchema: { type: 'object', properties: { callId: { type: 'string' } }, required: ['callId'] },
};

export function bridgeInstructions({ allowed, base, output }: Folders): string {
  return `This connection moves local files for you, whatever is said below about paths. Wherever a tool takes a file or a source, write a path, absolute or from ${base}. You may name files in: ${allowed.join(', ') || 'no folder'}. Others need the user's consent. Results are saved in ${output}, and each result gives their paths.`;
}

/** Not every host shows a model the instructions, so each Renderhall tool that takes files says it too. */
export function toolWithPaths(tool: Tool): Tool {
  if (!tool.inputSchema.properties?.['files']) return tool;
  const note =
    'Here you can attach any local file: write its path as a source, or in files. Outputs are saved to disk.';
  return { ...tool, description: `${tool.description}\n\n${note}` };
}
