import type { Database } from '@renderhall/database';
import { dryRun, type DryRun, type Limits, type Media, type SourceFile } from '@renderhall/timeline';
import type { Resolved } from './resolve-sources.js';

/** Plans as far as the sources that have been probed allow, and throws the mistakes that this shows. */
export async function preview(db: Database, { job, assets }: Resolved, limits: Limits): Promise<DryRun> {
  if (job.tool !== 'render' && job.tool !== 'transcode') {
    return { duration: null, scenes: [], warnings: [], estimate: { seconds: null, costUsd: 0 } };
  }
  const rows = await db.asset.findMany({
    where: { id: { in: assets.map(({ id }) => id) } },
    select: { id: true, name: true, sha256: true, media: true },
  });
  const probed = new Map<string, SourceFile>();
  for (const { id, name, sha256, media } of rows)
    if (media && sha256) probed.set(id, { name, sha256, media: media as Media });
  return dryRun(job, probed, limits);
}
