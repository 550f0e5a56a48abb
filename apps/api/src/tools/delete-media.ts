import { Injectable } from '@nestjs/common';
import { Assets } from '@renderhall/assets';
import { z } from 'zod';
import { DESTROYS, structured, type Call, type Tool } from '../mcp/tool.js';
import { ShortText } from './arguments.js';

@Injectable()
export class DeleteMedia implements Tool {
  readonly name = 'delete_media';
  readonly title = 'Delete an asset';
  readonly description = `Delete an asset for good, with its links and the work cached from it. Outputs made from it stay. Refused while an unfinished job needs it.`;
  readonly annotations = DESTROYS;
  readonly input = z.strictObject({ assetId: ShortText });
  readonly output = z.object({ assetId: z.string(), deleted: z.boolean() });

  constructor(private readonly assets: Assets) {}

  async run({ assetId }: z.output<typeof this.input>, { accountId }: Call) {
    await this.assets.delete(accountId, assetId);
    return structured({ assetId, deleted: true });
  }
}
