import type { Config } from '@renderhall/config';
import { newId, type Asset, type Database } from '@renderhall/database';
import { AppError, type Failure } from '@renderhall/errors';
import type { FileInput } from '@renderhall/mcp-files';
import type { JobRequest, SourceUse } from '@renderhall/timeline';
import { assetFor, isUrl, type RemoteAsset } from './remote-file.js';
import { fileFinder, type Submission } from './submission.js';
import { mapJobSources } from './variant-sources.js';

const ASSET_ID = /^ast_\w+$/;
const FONT_FILE = /\.(ttf|otf|ttc|woff2?)$/i;

export type Resolved = {
  /** With every source as an asset id. */
  job: JobRequest;
  /** The assets that it reads and that exist already. */
  assets: Pick<Asset, 'id' | 'state'>[];
  /** The id that each file's asset will have, by file id. */
  newIds: Map<string, string>;
  /** The assets that its URLs will become. */
  remote: RemoteAsset[];
};

/** Tries each source as an asset id, then as a file's id, then as a file's name, then as a URL. */
export async function resolveSources(
  db: Database,
  submission: Submission,
  { limits, privateOrigins }: Config,
): Promise<Resolved> {
  const { accountId, job, files, remotes = [] } = submission;
  const [mentioned, urls] = [new Set<string>(), new Set<string>()];
  mapJobSources(job, (source) => {
    if (ASSET_ID.test(source)) mentioned.add(source);
    else if (isUrl(source)) urls.add(source);
    return source;
  });
  checkFileCount(files.length + remotes.length + urls.size, limits.files);
  const assets = await db.asset.findMany({
    where: { accountId, id: { in: [...mentioned] } },
    select: { id: true, state: true, error: true },
  });
  const byId = new Map(assets.map((asset) => [asset.id, asset]));
  const newIds = new Map(files.map(({ id }) => [id, newId('ast')]));
  if (job.tool === 'add_media') {
    const remote = remotes.map((file) => assetFor(file, privateOrigins));
    const sources = [...newIds.values(), ...remote.map(({ id }) => id)];
    return { job: { ...job, request: { sources } }, assets, newIds, remote };
  }

  const filesCalled = fileFinder(files);
  const byUrl = new Map<string, RemoteAsset>();
  const resolve = (source: string, use: SourceUse): string => {
    const asset = byId.get(source);
    if (asset?.state === 'failed') {
      const { code, message } = asset.error as Failure;
      throw new AppError(code, `${use.path} is ${source}, which could not be read. ${message}`);
    }
    if (asset?.state === 'uploading') {
      const fix = 'Finish the upload first. get_media with waitSeconds shows when it has arrived.';
      throw new AppError('UPLOAD_INCOMPLETE', `${use.path} is ${source}, which is still uploading. ${fix}`);
    }
    if (asset) return source;

    const [file, twin] = filesCalled(source);
    if (twin) {
      const problem = `${use.path} is ${source}, but two files have that name.`;
      throw new AppError('INVALID_ARGUMENT', `${problem} Use a file’s id.`);
    }
    if (file) return newIds.get(file.id)!;
    if (isUrl(source)) {
      if (!byUrl.has(source)) byUrl.set(source, assetFor({ path: use.path, url: source }, privateOrigins));
      return byUrl.get(source)!.id;
    }
    if (use.mayBeFamily && !ASSET_ID.test(source) && !FONT_FILE.test(source)) return source;
    throw unknownSource(source, use, files);
  };
  return { job: mapJobSources(job, resolve), assets, newIds, remote: [...byUrl.values()] };
}

function checkFileCount(count: number, limit: number): void {
  if (count <= limit) return;
  const problem = `This call brings ${count} files and URLs, and the limit is ${limit}.`;
  throw new AppError('LIMIT_EXCEEDED', `${problem} Send some first with add_media.`);
}

function unknownSource(source: string, { path }: SourceUse, files: FileInput[]): AppError {
  const names = files.slice(0, 20).map(({ id, name }) => name ?? id);
  const fix =
    names.length > 0
      ? `The attached files are: ${names.join(', ')}.`
      : 'The server cannot read local paths. Attach the file in files, send it with create_upload, or use an assetId or an https URL.';
  return new AppError('NOT_FOUND', `${path} is ${source.slice(0, 200)}, which is no asset or attached file. ${fix}`);
}
