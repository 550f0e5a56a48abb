import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { McpServer } from '@modelcontextprotocol/server';
import { webFolder } from '../web/web-files.js';

const URI = 'ui://renderhall/app.html';
const MIME_TYPE = 'text/html;profile=mcp-app';

/** The `_meta` of a tool whose result the MCP App shows. Hosts that were early to MCP Apps read the flat key. */
export const SHOWN_IN_APP = { ui: { resourceUri: URI }, 'ui/resourceUri': URI };

let page: string | undefined;

/** Offers the MCP App. Its host lets it reach our own origin, for uploads and links, and no other. */
export function registerApp(mcp: McpServer, publicUrl: string): void {
  const origins = [new URL(publicUrl).origin];
  const _meta = { ui: { csp: { connectDomains: origins, resourceDomains: origins }, prefersBorder: true } };
  const description = 'Shows a person a job’s progress and outputs, or a place to drop a file.';
  mcp.registerResource('app.html', URI, { description, mimeType: MIME_TYPE, _meta }, () => ({
    contents: [{ uri: URI, mimeType: MIME_TYPE, text: (page ??= buildPage()), _meta }],
  }));
}

/** One document with everything in it, since a host may be unable to fetch scripts from this server. */
function buildPage(): string {
  const read = (name: string) => readFileSync(join(webFolder, name), 'utf8');
  return `<!doctype html>
<html lang="en">
<head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1"><title>Renderhall</title>
<style>${read('chat.css')}</style></head>
<body><script type="module">${read('chat.js')}</script></body>
</html>`;
}
