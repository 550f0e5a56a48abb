import type { CallToolResult } from '@modelcontextprotocol/client';
import { listedDownloads, withDownloads, type FilesClient, type SaveOptions } from '@renderhall/mcp-files';
import { accessSync, constants, existsSync, mkdirSync, renameSync, statSync } from 'node:fs';
import { dirname, extname, resolve } from 'node:path';
import { z } from 'zod';
import { CliError } from '../exit.js';

/** Where `--output` says that downloads go. A path is a file if it has an extension and is not a folder already. */
export class Destination {
  readonly file?: string;
  private readonly folder: string;

  constructor(
    output = '.',
    private readonly force = false,
  ) {
    const isFolder =
      statSync(output, { throwIfNoEntry: false })?.isDirectory() ?? (output.endsWith('/') || !extname(output));
    this.file = isFolder ? undefined : resolve(output);
    this.folder = this.file ? dirname(this.file) : resolve(output);
  }

  /** Fails now, rather than after a long render, if the result could not be saved. */
  prepare(): void {
    if (this.isTaken) throw new CliError('badInput', `${this.file} exists. Use --force to replace it.`);
    try {
      mkdirSync(this.folder, { recursive: true });
      accessSync(this.folder, constants.W_OK);
    } catch (error) {
      throw new CliError('badInput', `Cannot save in ${this.folder} (${(error as NodeJS.ErrnoException).code}).`);
    }
  }

  /** Returns the paths. Without `force`, a name that is taken gets a number. */
  async save(client: FilesClient, result: CallToolResult, options: SaveOptions): Promise<string[]> {
    const saved = await client.saveDownloads(await withImages(client, result), this.folder, {
      ...options,
      overwrite: this.force && !this.file,
    });
    const paths = saved.map(({ path }) => path);
    if (!this.file || !paths[0] || this.isTaken) return paths;
    renameSync(paths[0], this.file);
    return paths.with(0, this.file);
  }

  private get isTaken(): boolean {
    return !this.force && this.file !== undefined && existsSync(this.file);
  }
}

const Outputs = z.object({ outputs: z.array(z.object({ assetId: z.string() })) });

/** An inspection shows its pictures instead of listing them, but each is an asset that can be downloaded. */
async function withImages(client: FilesClient, result: CallToolResult): Promise<CallToolResult> {
  if (!result.content.some(({ type }) => type === 'image')) return result;
  const { outputs } = Outputs.parse(result.structuredContent);
  const offers = await Promise.all(outputs.map(({ assetId }) => client.callTool('download_media', { assetId })));
  return withDownloads(result, offers.flatMap(listedDownloads));
}
