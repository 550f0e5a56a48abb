import { UNNAMED, type ListedAsset, type StoredAsset } from '@renderhall/assets';
import type { Failure as StoredFailure } from '@renderhall/errors';
import type { Facts } from '@renderhall/timeline';
import { z } from 'zod';
import { Failure } from '../mcp/tool.js';

export const OutputView = z.object({
  assetId: z.string(),
  name: z.string(),
  mimeType: z.string(),
  size: z.number(),
  sha256: z.string(),
  kind: z.string().optional(),
  duration: z.number().optional(),
  width: z.number().optional(),
  height: z.number().optional(),
  fps: z.number().optional(),
  hasSound: z.boolean().optional(),
  loudness: z.number().optional().describe('LUFS.'),
  url: z.string().optional().describe('A link that needs no key and lasts 24 hours.'),
});

export const AssetView = OutputView.partial({ size: true, sha256: true }).extend({
  state: z.enum(['uploading', 'probing', 'ready', 'failed']),
  receivedBytes: z.number(),
  jobId: z.string().optional(),
  createdAt: z.string(),
  error: Failure.optional(),
});

export function outputView({ id, name, mimeType, size, sha256, facts }: StoredAsset): z.infer<typeof OutputView> {
  return { assetId: id, name, mimeType, size: Number(size), sha256, ...(facts as Facts | null) };
}

export function assetView(asset: ListedAsset): z.infer<typeof AssetView> {
  return {
    assetId: asset.id,
    name: asset.name || UNNAMED,
    mimeType: asset.mimeType,
    size: Number(asset.upload?.size ?? asset.size) || undefined,
    sha256: asset.sha256 ?? undefined,
    ...(asset.facts as Facts | null),
    state: asset.state,
    receivedBytes: Number(asset.upload?.receivedBytes ?? asset.size),
    jobId: asset.jobId ?? undefined,
    createdAt: asset.createdAt.toISOString(),
    error: (asset.error as StoredFailure | null) ?? undefined,
  };
}
