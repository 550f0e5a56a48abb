import { newId, type Asset, type Database } from '@renderhall/database';
import { AppError, type Failure } from '@renderhall/errors';
import type { FileInput } from '@renderhall/mcp-files';
import { mapSources, type JobRequest, type SourceUse } from '@renderhall/timeline';
import { filesCalled, type Submission } from './submission.js';

const ASSET_ID = /^ast_\w+$/;
const FONT_FILE = /\.(ttf|otf|ttc|woff2?)$/i;

export type Resolved = {
  /** With every source as an asset id. */
  job: JobRequest;
  /** The assets that it reads and that exist already. */
  assets: Pick<Asset, 'id' | 'state'>[];
  /** The id that each file's asset will have, by file id. */
  newIds: Map<string, string>;
};

/** Tries each source as an asset id, then as a file's id, then as a file's name. */
export async function resolveSources(db: Database, { accountId, job, files }: Submission): Promise<Resolved> {
  const mentioned = new Set<string>();
  mapSources(job.request, (source) => {
    if (ASSET_ID.test(source)) mentioned.add(source);
    return source;
  });
  const assets = await db.asset.findMany({
    where: { accountId, id: { in: [...mentioned] } },
    select: { id: true, state: true, error: true },
  });
  const byId = new Map(assets.map((asset) => [asset.id, asset]));
  const newIds = new Map(files.map(({ id }) => [id, newId('ast')]));
  if (job.tool === 'add_media') return { job: { ...job, request: { sources: [...newIds.values()] } }, assets, newIds };

  const resolve = (source: string, use: SourceUse): string => {
    const asset = byId.get(source);
    if (asset?.state === 'failed') {
      const { code, message } = asset.error as Failure;
      throw new AppError(code, `${use.path} is ${source}, which could not be read. ${message}`);
    }
    if (asset) return source;

    const [file, twin] = filesCalled(source, files);
    if (twin)
      throw new AppError(
        'INVALID_ARGUMENT',
        `${use.path} is ${source}, but two files have that name. Use a file’s id.`,
      );
    if (file) return newIds.get(file.id)!;
    if (use.mayBeFamily && !ASSET_ID.test(source) && !FONT_FILE.test(source)) return source;
    throw unknownSource(source, use, files);
  };
  return { job: { ...job, request: mapSources(job.request, resolve) } as JobRequest, assets, newIds };
}

function unknownSource(source: string, { path }: SourceUse, files: FileInput[]): AppError {
  if (/^https?:\/\//i.test(source)) {
    return new AppError(
      'INVALID_ARGUMENT',
      `${path} is a URL, and this server fetches none. Attach the file in files.`,
    );
  }
  const names = files.slice(0, 20).map(({ id, name }) => name ?? id);
  const fix =
    names.length > 0
      ? `The attached files are: ${names.join(', ')}.`
      : 'Attach the file in files, or use an assetId from list_media. The server cannot read local paths.';
  return new AppError('NOT_FOUND', `${path} is ${source.slice(0, 200)}, which is no asset or attached file. ${fix}`);
}
