import { Injectable } from '@nestjs/common';
import { Quotas } from '@renderhall/accounts';
import { assetName, Uploads, type StoredUpload } from '@renderhall/assets';
import { Config } from '@renderhall/config';
import { fileArgument, FilesExtension } from '@renderhall/mcp-files';
import { z } from 'zod';
import { accountOf } from './caller.js';
import { throwAsProtocolError } from './faults.js';

/** Long enough for the largest file at 10 Mbit/s, even if it starts at the last moment allowed. */
const UPLOAD_SECONDS = 48 * 3600;

/** Hosts name types by extension, often wrongly, so this is wide. The worker judges each file by its content. */
const ACCEPT = [
  ...['video', 'audio', 'image', 'text', 'font'].map((kind) => `${kind}/*`),
  ...['octet-stream', 'mp4', 'mxf', 'ogg', 'x-subrip'].map((subtype) => `application/${subtype}`),
  ...['asf', 'ass', 'csv', 'md', 'mkv', 'mod', 'mts', 'otf', 'rm', 'rmvb', 'srt', 'ts', 'ttf', 'woff'].map(
    (extension) => `.${extension}`,
  ),
];

/** The files extension, with uploads kept in Postgres and S3. */
@Injectable()
export class Files extends FilesExtension<StoredUpload> {
  /** The `files` argument of every tool that starts a job. */
  readonly argument;

  constructor(uploads: Uploads, quotas: Quotas, { api, limits }: Config) {
    super({
      store: {
        stage: (file, accountId, expiresAt) => uploads.stage(file, accountId, expiresAt),
        reserve: (staged, accountId) =>
          quotas.reserveStaged(
            accountId,
            staged.map(({ uploadId, file }) => ({ id: uploadId, name: assetName(file.name ?? ''), size: file.size })),
          ),
        find: (uploadId, accountId) => uploads.find(uploadId, accountId),
        isConsumed: (stateId) => uploads.isConsumed(stateId).catch(throwAsProtocolError),
      },
      secret: api.secret,
      principal: accountOf,
      maxInlineBytes: limits.inlineBytes,
      ttlSeconds: UPLOAD_SECONDS,
    });
    this.argument = z
      .array(fileArgument({ accept: ACCEPT, maxSize: limits.fileBytes }))
      .optional()
      .describe('Files to send with the call. Each becomes an asset, and a source may name it by its name or id.');
  }
}
