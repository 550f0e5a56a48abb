import { Injectable } from '@nestjs/common';
import { Assets, isStored, isText, Links, readTextPage } from '@renderhall/assets';
import { ObjectStore } from '@renderhall/storage';
import { z } from 'zod';
import { assetView, AssetView } from '../jobs/asset-view.js';
import { progressNotes } from '../jobs/progress-notes.js';
import { READS, structured, type Call, type Tool } from '../mcp/tool.js';
import { ShortText, WaitSeconds } from './arguments.js';
import { Cursor } from './paging.js';

const NOT_UNICODE = 'Some characters could not be read, because the file is not UTF-8 or UTF-16. Save it as UTF-8.';

@Injectable()
export class GetMedia implements Tool {
  readonly name = 'get_media';
  readonly title = 'Get an asset';
  readonly description = `An asset’s state, size and duration, a fresh link to it, and for an output its provenance. For subtitles and other text, also the text itself, a page at a time. To see frames, use inspect_media.`;
  readonly annotations = READS;
  readonly input = z.strictObject({
    assetId: ShortText,
    waitSeconds: WaitSeconds.describe('Wait up to this long for its upload and probing to end. Default 0.'),
    cursor: Cursor,
  });
  readonly output = AssetView.extend({ provenance: z.looseObject({}), text: z.string(), nextCursor: z.string() });

  constructor(
    private readonly assets: Assets,
    private readonly links: Links,
    private readonly objects: ObjectStore,
  ) {}

  async run({ assetId, waitSeconds = 0, cursor }: z.output<typeof this.input>, { accountId, ctx, signal }: Call) {
    const asset = await this.assets.wait(accountId, assetId, waitSeconds * 1000, signal, progressNotes(ctx).ofAsset);
    if (!isStored(asset)) return structured(assetView(asset));
    const page = isText(asset) ? await readTextPage(this.objects, asset, cursor) : undefined;
    const note = page?.text.includes('\ufffd') ? NOT_UNICODE : undefined;
    return structured(
      {
        ...assetView(asset),
        url: this.links.link(asset).url,
        provenance: asset.provenance ?? undefined,
        ...page,
      },
      note,
    );
  }
}
