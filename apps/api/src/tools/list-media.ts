import { Injectable } from '@nestjs/common';
import { Assets } from '@renderhall/assets';
import { z } from 'zod';
import { assetView, AssetView } from '../jobs/asset-view.js';
import { READS, structured, type Call, type Tool } from '../mcp/tool.js';
import { Query } from './arguments.js';
import { Cursor, cutPage, pageAfter } from './paging.js';

@Injectable()
export class ListMedia implements Tool {
  readonly name = 'list_media';
  readonly title = 'List assets';
  readonly description = 'This account’s files and outputs, newest first. Any assetId can be used as a source.';
  readonly annotations = READS;
  readonly input = z.strictObject({ query: Query.describe('Text in the name.'), cursor: Cursor });
  readonly output = z.object({ assets: z.array(AssetView), nextCursor: z.string() });

  constructor(private readonly assets: Assets) {}

  async run({ query, cursor }: z.output<typeof this.input>, { accountId }: Call) {
    const { rows, nextCursor } = cutPage(await this.assets.list(accountId, query, pageAfter(cursor)));
    return structured({ assets: rows.map(assetView), nextCursor });
  }
}
