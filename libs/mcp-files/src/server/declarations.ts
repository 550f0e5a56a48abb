import {
  CLIENT_CAPABILITIES_META_KEY,
  MissingRequiredClientCapabilityError,
  type CallToolResult,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { FILES_EXTENSION, filesSettings, type FilesSettings } from '../wire/settings.js';
import type { DownloadTarget } from '../wire/targets.js';

/** What this very request declared. Earlier requests imply nothing. */
export function declaredFiles(ctx: ServerContext): FilesSettings | undefined {
  const envelope: Record<string, unknown> | undefined = ctx.mcpReq.envelope;
  return filesSettings(envelope?.[CLIENT_CAPABILITIES_META_KEY]);
}

/** A tool that makes a task must store this, because it is the first call that decides, not `tasks/get`. */
export function declaresDownload(ctx: ServerContext): boolean {
  return declaredFiles(ctx)?.download !== undefined;
}

/** Answers -32021 unless the request declared the direction. */
export function requireDeclared(ctx: ServerContext, direction: 'upload' | 'download'): void {
  if (declaredFiles(ctx)?.[direction]) return;
  throw new MissingRequiredClientCapabilityError(
    { requiredCapabilities: { extensions: { [FILES_EXTENSION]: { [direction]: {} } } } },
    `This call needs a client that declares "${direction}" in the ${FILES_EXTENSION} extension.`,
  );
}

/** Lists files on a result. List only what can be fetched now, and only for a call that declared `download`. */
export function withDownloads(result: CallToolResult, downloads: DownloadTarget[]): CallToolResult {
  if (downloads.length === 0) return result;
  return { ...result, _meta: { ...result._meta, [FILES_EXTENSION]: { downloads } } };
}
