import { Injectable } from '@nestjs/common';
import { Config } from '@renderhall/config';
import type { Asset } from '@renderhall/database';
import { safeName, toDigest, type DownloadTarget, type Target } from '@renderhall/mcp-files';
import { Tickets } from './tickets.js';

const DOWNLOAD_MS = 24 * 3600_000;
const HLS_ENTRY = 'master.m3u8';

type Linkable = Pick<Asset, 'id' | 'name' | 'mimeType' | 'size' | 'sha256' | 'members'>;

/** The addresses of uploads and assets on the API. None is stored: each read mints them afresh. */
@Injectable()
export class Links {
  constructor(
    private readonly config: Config,
    private readonly tickets: Tickets,
  ) {}

  uploadTarget(uploadId: string, expiresAt: Date): Target {
    return this.target(`/uploads/${this.tickets.issue('upload', uploadId, expiresAt)}`);
  }

  downloadTarget({ id, name, mimeType, size, sha256 }: Linkable): DownloadTarget {
    const expiresAt = new Date(Date.now() + DOWNLOAD_MS);
    const target = this.target(`/downloads/${this.tickets.issue('download', id, expiresAt)}`);
    return {
      name,
      mimeType,
      size: Number(size),
      digest: toDigest(sha256),
      ...target,
      expiresAt: expiresAt.toISOString(),
    };
  }

  /** For people and players. A playlist's members are relative to it, so they inherit its ticket. */
  link({ id, name, members }: Linkable): string {
    const ticket = this.tickets.issue('download', id, new Date(Date.now() + DOWNLOAD_MS));
    return `${this.config.api.publicUrl}/media/${ticket}/${members ? HLS_ENTRY : encodeURIComponent(safeName(name))}`;
  }

  /** Clients refuse a `url` that is not https, and some hosts take nothing but a `url`. */
  private target(path: string): Target {
    const { publicUrl } = this.config.api;
    return { ...(publicUrl.startsWith('https:') ? { url: `${publicUrl}/mcp${path}` } : { path }), credentials: 'omit' };
  }
}
