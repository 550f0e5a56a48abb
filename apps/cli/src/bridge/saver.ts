import type { CallToolResult } from '@modelcontextprotocol/client';
import { listedDownloads, resultForModel, type FilesClient, type SaveOptions } from '@renderhall/mcp-files';
import { z } from 'zod';
import { messageOf } from '../client/refusals.js';
import { text } from './results.js';

/** Saves what results list, once each, and shows the model paths in place of targets. */
export class Saver implements AsyncDisposable {
  private readonly closing = new AbortController();
  private readonly inFlight = new Map<string, Promise<unknown>>();

  constructor(private readonly folder: string) {}

  async save(files: FilesClient, result: CallToolResult, options: SaveOptions): Promise<CallToolResult> {
    const { content, structuredContent, isError, _meta } = resultForModel(result);
    const shown = { content: content ?? [], structuredContent, isError, _meta };
    try {
      const paths = (await this.download(files, result, options)).map(({ path }) => path);
      if (paths.length === 0) return shown;
      shown.content = [text(paths.map((path) => `Saved ${path}`).join('\n')), ...shown.content];
      // Some hosts show a model only the structure.
      const fields = z.looseObject({}).safeParse(structuredContent).data;
      return fields ? { ...shown, structuredContent: { ...fields, paths } } : shown;
    } catch (error) {
      const problem = `The tool ran, but its files could not be saved in ${this.folder}. ${messageOf(error)}`;
      return { isError: true, content: [text(problem), ...shown.content] };
    }
  }

  /** Leaves no half-written file behind. */
  async [Symbol.asyncDispose](): Promise<void> {
    this.closing.abort();
    await Promise.allSettled(this.inFlight.values());
  }

  /** Two results that list the same files take turns, so the second finds the copies that the first has made. */
  private async download(files: FilesClient, result: CallToolResult, options: SaveOptions) {
    const key = JSON.stringify(listedDownloads(result).map(({ name, digest }) => [name, digest]));
    const save = () =>
      files.saveDownloads(result, this.folder, { ...options, reuse: true, signal: this.closing.signal });
    const saving = (this.inFlight.get(key) ?? Promise.resolve()).then(save, save);
    this.inFlight.set(key, saving);
    return saving.finally(() => this.inFlight.get(key) === saving && this.inFlight.delete(key));
  }
}
