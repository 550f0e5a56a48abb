import { Injectable } from '@nestjs/common';
import { Assets, isStored, Links } from '@renderhall/assets';
import { AppError, type Failure } from '@renderhall/errors';
import { declaresDownload, withDownloads } from '@renderhall/mcp-files';
import { z } from 'zod';
import { outputView, OutputView } from '../jobs/asset-view.js';
import { READS, structured, type Call, type Tool } from '../mcp/tool.js';
import { ShortText } from './arguments.js';

@Injectable()
export class DownloadMedia implements Tool {
  readonly name = 'download_media';
  readonly title = 'Download an asset';
  readonly description = `Hand over any asset: as a file if the host can take files, otherwise as a link that needs no key and lasts 24 hours.`;
  readonly annotations = READS;
  readonly input = z.strictObject({
    assetId: ShortText,
    link: z.boolean().optional().describe('Give a link in any case, to share or to play.'),
  });
  readonly output = OutputView.extend({ expiresAt: z.string() });

  constructor(
    private readonly assets: Assets,
    private readonly links: Links,
  ) {}

  async run({ assetId, link }: z.output<typeof this.input>, { accountId, ctx, signal }: Call) {
    const asset = await this.assets.wait(accountId, assetId, 0, signal);
    if (!isStored(asset)) {
      const failure = asset.error as Failure | null;
      if (failure) throw new AppError(failure.code, failure.message);
      throw new AppError('UPLOAD_INCOMPLETE', `${assetId} has not arrived yet. Call get_media with waitSeconds.`);
    }
    if (link || !declaresDownload(ctx)) return structured({ ...outputView(asset), ...this.links.link(asset) });
    return withDownloads(structured(outputView(asset), `Ready: ${asset.name}.`), [
      await this.links.downloadTarget(asset),
    ]);
  }
}
