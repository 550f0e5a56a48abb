import { z } from 'zod';

export const FILES_EXTENSION = 'io.modelcontextprotocol/files';

const FilesSettings = z.object({
  upload: z.object({}).optional(),
  download: z.object({}).optional(),
  maxInlineBytes: z.int().min(0).optional(),
  // Only the first revision exists, and it has no name. Any other leaves the extension off.
  revision: z.undefined().optional(),
});
export type FilesSettings = z.infer<typeof FilesSettings>;

const Capabilities = z.object({ extensions: z.object({ [FILES_EXTENSION]: FilesSettings }) });

/** The extension's settings in a client's or a server's capabilities, if it is on there. */
export function filesSettings(capabilities: unknown): FilesSettings | undefined {
  return Capabilities.safeParse(capabilities).data?.extensions[FILES_EXTENSION];
}
