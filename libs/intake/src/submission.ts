import { createHash } from 'node:crypto';
import type { FileInput } from '@renderhall/mcp-files';
import { mapSources, type JobRequest } from '@renderhall/timeline';
import stringify from 'safe-stable-stringify';
import type { RemoteFile } from './remote-file.js';

/** A call that asks for a job. Its sources are still as the caller wrote them. */
export type Submission = {
  accountId: string;
  job: JobRequest;
  files: FileInput[];
  /** Those that `add_media` lists. Other tools have their URLs among their sources. */
  remotes?: RemoteFile[];
  label?: string;
  idempotencyKey?: string;
  webhookUrl?: string;
  maxCostUsd?: number;
  declaredDownload: boolean;
};

/** Gives the files that a source could mean: the one with that id, else those with that name. */
export function fileFinder(files: FileInput[]): (source: string) => FileInput[] {
  const byId = Map.groupBy(files, ({ id }) => id);
  const byName = Map.groupBy(files, ({ name }) => name?.normalize());
  return (source) => byId.get(source) ?? byName.get(source.normalize()) ?? [];
}

/** Equal for repeats of one request. A host may pick new file ids for each call, so files count by position. */
export function hashRequest({ job, files, remotes, label, webhookUrl, maxCostUsd }: Submission): string {
  const filesCalled = fileFinder(files);
  const positions = new Map(files.map((file, index) => [file, `files[${index}]`]));
  const request = mapSources(job.request, (source) => {
    const [file] = filesCalled(source);
    return (file && positions.get(file)) ?? source;
  });
  const contents = files.map(({ name, size, digest, data }) => ({
    name,
    size,
    digest: data === undefined ? digest?.value : sha256(Buffer.from(data, 'base64')),
  }));
  return sha256(
    stringify([job.tool, request, contents, remotes?.map(({ id, url }) => id ?? url), label, webhookUrl, maxCostUsd]),
  );
}

function sha256(content: string | Buffer): string {
  return createHash('sha256').update(content).digest('base64url');
}
