import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, Logger } from '@nestjs/common';
import { Database, type Asset, type Prisma, type Transaction, type Upload } from '@renderhall/database';
import { AppError } from '@renderhall/errors';
import { ObjectStore } from '@renderhall/storage';

const POLL_MS = 200;

/** `media` holds a keyframe index, which is large and of use only to workers. */
export type AssetRecord = Omit<Asset, 'media'>;
export type StoredAsset = AssetRecord & { sha256: string; objectKey: string };
export type ListedAsset = AssetRecord & { upload: Pick<Upload, 'size' | 'receivedBytes'> | null };
type Page = Pick<Prisma.AssetFindManyArgs, 'where' | 'orderBy' | 'take'>;

const LISTED = { omit: { media: true }, include: { upload: { select: { size: true, receivedBytes: true } } } } as const;

/** Whether its bytes are in the bucket and hashed, as those of an output or a probed asset always are. */
export function isStored<Row extends Pick<Asset, 'sha256'>>(
  asset: Row,
): asset is Row & { sha256: string; objectKey: string } {
  return asset.sha256 !== null;
}

function noSuchAsset(id: string): AppError {
  return new AppError('NOT_FOUND', `There is no asset ${id}. list_media shows the ones there are.`);
}

/** An account's immutable files: what it brought, and what its jobs made. */
@Injectable()
export class Assets {
  private readonly log = new Logger(Assets.name);

  constructor(
    private readonly db: Database,
    private readonly objects: ObjectStore,
  ) {}

  /** The asset as soon as it has been probed, or as it stands when the time is up or the signal fires. */
  async wait(
    accountId: string,
    id: string,
    waitMs: number,
    signal: AbortSignal,
    onWait?: (asset: ListedAsset) => void,
  ): Promise<ListedAsset> {
    const deadline = Date.now() + waitMs;
    for (;;) {
      const asset = await this.db.asset.findUnique({ where: { id, accountId }, ...LISTED });
      if (!asset) throw noSuchAsset(id);
      if (['ready', 'failed'].includes(asset.state) || Date.now() >= deadline || signal.aborted) return asset;
      onWait?.(asset);
      await sleep(POLL_MS);
    }
  }

  list(accountId: string, query: string | undefined, page: Page): Promise<ListedAsset[]> {
    const name = query ? ({ contains: query, mode: 'insensitive' } as const) : undefined;
    return this.db.asset.findMany({ ...page, where: { ...page.where, accountId, name }, ...LISTED });
  }

  /** For the holder of a ticket, which stands in for the account. */
  async findForTicket(id: string) {
    const asset = await this.db.asset.findUnique({ where: { id }, omit: { media: true, members: true } });
    return asset && isStored(asset) ? asset : undefined;
  }

  /** Where a member lies in an HLS tar. Postgres picks it out, because a long ladder has many thousands. */
  async member(id: string, name: string): Promise<{ offset: number; size: number } | 'missing' | 'not an archive'> {
    const [row] = await this.db.$queryRaw<{ span: [number, number] | null }[]>`
      SELECT members -> ${name}::text AS span FROM "Asset" WHERE id = ${id} AND jsonb_typeof(members) = 'object'`;
    if (!row) return 'not an archive';
    return row.span ? { offset: row.span[0], size: row.span[1] } : 'missing';
  }

  /** Keeps assets from being deleted until the transaction ends. */
  async hold(tx: Transaction, accountId: string, ids: string[]): Promise<void> {
    const held = await tx.$queryRaw<{ id: string }[]>`
      SELECT id FROM "Asset" WHERE id = ANY(${ids}) AND "accountId" = ${accountId} FOR KEY SHARE`;
    const found = new Set(held.map(({ id }) => id));
    const gone = ids.find((id) => !found.has(id));
    if (gone) throw noSuchAsset(gone);
  }

  async delete(accountId: string, id: string): Promise<void> {
    const keys = await this.db.$transaction(async (tx) => {
      // Its upload stops working, and the sweep takes what that has stored.
      await tx.upload.updateMany({ where: { assetId: id, accountId }, data: { expiresAt: new Date(0) } });
      // This waits for any admission that holds the asset, so the check below sees its job.
      const [asset] = await tx.$queryRaw<Pick<Asset, 'sha256' | 'objectKey' | 'copyKey'>[]>`
        SELECT sha256, "objectKey", "copyKey" FROM "Asset" WHERE id = ${id} AND "accountId" = ${accountId} FOR UPDATE`;
      if (!asset) throw noSuchAsset(id);

      const uses = await tx.jobInput.findMany({
        where: { asset: { accountId, sha256: asset.sha256 }, job: { finishedAt: null } },
      });
      const job = uses.find(({ assetId }) => assetId === id)?.jobId;
      if (job) throw new AppError('ASSET_IN_USE', `Job ${job} needs ${id}. Wait for it to end, or cancel it.`);

      await tx.asset.delete({ where: { id }, select: { id: true } });
      // A job on an identical file counts on the same cached work, which goes when that file does.
      const cached = uses.length > 0 || !asset.sha256 ? [] : await purgeCache(tx, accountId, asset.sha256);
      return [asset.objectKey, asset.copyKey, ...cached].filter((key) => key !== null);
    });
    // Rows go first, so nothing is ever listed without its bytes.
    await this.objects.delete(keys).catch((err: unknown) => this.log.error({ err, keys }, 'objects left behind'));
  }
}

async function purgeCache(tx: Transaction, accountId: string, sha256: string): Promise<(string | null)[]> {
  const purged = await tx.$queryRaw<{ objectKey: string | null }[]>`
    DELETE FROM "CacheEntry" WHERE "accountId" = ${accountId} AND sources @> ARRAY[${sha256}::text] RETURNING "objectKey"`;
  return purged.map(({ objectKey }) => objectKey);
}
