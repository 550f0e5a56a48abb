import { buffer } from 'node:stream/consumers';
import { Injectable } from '@nestjs/common';
import { textMedia, type StoredUpload } from '@renderhall/assets';
import { Config } from '@renderhall/config';
import { Database } from '@renderhall/database';
import type { Received } from '@renderhall/mcp-files';
import { ObjectStore } from '@renderhall/storage';
import { columnsIn, MOST, refuse, rowsOf, Sources, sourcesOf, type Media, type SourceFile } from '@renderhall/timeline';
import { isUrl } from './remote-file.js';
import { fileFinder, type Submission } from './submission.js';

/** Reads a script or a CSV before any worker has, so that its mistakes and its price are known up front. */
@Injectable()
export class EarlyTexts {
  constructor(
    private readonly config: Config,
    private readonly db: Database,
    private readonly objects: ObjectStore,
  ) {}

  /** The submission with its variants as checked rows, if they are given or their CSV is here. */
  async withRows(submission: Submission, received?: Received<StoredUpload>): Promise<Submission> {
    const { job } = submission;
    if (job.tool !== 'render' || job.request.variants === undefined) return submission;
    const { variants, ...template } = job.request;
    const files = new Map<string, SourceFile>();
    if (typeof variants === 'string') {
      const csv = await this.read(variants, submission, received);
      if (csv) files.set(variants, csv);
      else if (isUrl(variants) && sourcesOf(template).some((source) => columnsIn(source).length > 0)) {
        refuse('variants is a URL, but its cells name sources. Bring the CSV in with add_media, and use its assetId.');
      }
    }
    const rows = rowsOf(job, new Sources(files), this.config.limits) ?? variants;
    return { ...submission, job: { ...job, request: { ...template, variants: rows } } };
  }

  /** Nothing, if the source's bytes have not arrived. */
  async read(
    source: string,
    { accountId, files }: Submission,
    received?: Received<StoredUpload>,
  ): Promise<SourceFile | undefined> {
    const asset = await this.db.asset.findUnique({ where: { id: source, accountId }, omit: { members: true } });
    if (asset?.sha256 && asset.media) return { name: asset.name, sha256: asset.sha256, media: asset.media as Media };
    if (asset?.state === 'failed') return undefined;
    if (asset) return this.stored(asset.name, asset);

    const [file] = fileFinder(files)(source);
    const name = file?.name ?? source;
    if (file?.data !== undefined) return { name, sha256: '', media: textMedia(Buffer.from(file.data, 'base64')) };
    const content = received?.files.find((each) => each.file.id === file?.id)?.content;
    if (!content || !('uploadId' in content)) return undefined;
    return this.stored(name, await this.db.upload.findUniqueOrThrow({ where: { id: content.uploadId } }));
  }

  private async stored(
    name: string,
    { objectKey, size }: { objectKey: string | null; size: bigint | null },
  ): Promise<SourceFile | undefined> {
    if (!objectKey) return undefined;
    const isReadable = Number(size) <= MOST.textBytes;
    return {
      name,
      sha256: '',
      media: isReadable ? textMedia(await buffer(await this.objects.get(objectKey))) : { kind: 'text' },
    };
  }
}
