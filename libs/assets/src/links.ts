import { Injectable } from '@nestjs/common';
import { Config } from '@renderhall/config';
import type { Asset } from '@renderhall/database';
import { safeName, toDigest, type DownloadTarget, type Target } from '@renderhall/mcp-files';
import { Presigner } from '@renderhall/storage';
import type { StoredAsset } from './assets.js';
import { Tickets } from './tickets.js';

const DOWNLOAD_MS = 24 * 3600_000;
const HLS_ENTRY = 'master.m3u8';

/** The addresses of uploads and assets. None is stored: each read mints them afresh. */
@Injectable()
export class Links {
  constructor(
    private readonly config: Config,
    private readonly tickets: Tickets,
    private readonly presigner: Presigner,
  ) {}

  uploadTarget(uploadId: string, expiresAt: Date): Target {
    return this.target(`/uploads/${this.tickets.issue('upload', uploadId, expiresAt)}`);
  }

  /** One address takes both a PUT and tus. */
  uploadLinks(uploadId: string, expiresAt: Date) {
    const { publicUrl } = this.config.api;
    const ticket = this.tickets.issue('upload', uploadId, expiresAt);
    const uploadUrl = `${publicUrl}/mcp/uploads/${ticket}`;
    return { uploadUrl, resumableUrl: uploadUrl, pageUrl: `${publicUrl}/upload/${ticket}` };
  }

  async downloadTarget({ id, name, mimeType, size, sha256, objectKey }: StoredAsset): Promise<DownloadTarget> {
    const expiresAt = new Date(Date.now() + DOWNLOAD_MS);
    const target: Target = this.presigner.isEnabled
      ? { url: await this.presigner.download(objectKey, safeName(name), expiresAt), credentials: 'omit' }
      : this.target(`/downloads/${this.tickets.issue('download', id, expiresAt)}`);
    const file = { name, mimeType, size: Number(size), digest: toDigest(sha256) };
    return { ...file, ...target, expiresAt: expiresAt.toISOString() };
  }

  /** For people and players. A playlist's members are relative to it, so they inherit its ticket. */
  link({ id, name, members }: Pick<Asset, 'id' | 'name' | 'members'>): { url: string; expiresAt: string } {
    const expiresAt = new Date(Date.now() + DOWNLOAD_MS);
    const folder = `${this.config.api.publicUrl}/media/${this.tickets.issue('download', id, expiresAt)}`;
    const url = `${folder}/${members ? HLS_ENTRY : encodeURIComponent(safeName(name))}`;
    return { url, expiresAt: expiresAt.toISOString() };
  }

  /** Clients refuse a `url` that is not https, and some hosts take nothing but a `url`. */
  private target(path: string): Target {
    const { publicUrl } = this.config.api;
    return { ...(publicUrl.startsWith('https:') ? { url: `${publicUrl}/mcp${path}` } : { path }), credentials: 'omit' };
  }
}
