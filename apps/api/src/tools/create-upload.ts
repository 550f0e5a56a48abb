import { Injectable } from '@nestjs/common';
import { AwaitedAssets } from '@renderhall/assets';
import { z } from 'zod';
import { SHOWN_IN_APP } from '../mcp/app.js';
import { ADDS, structured, type Call, type Tool } from '../mcp/tool.js';
import { ShortText } from './arguments.js';

const NEXT = `With a shell, run: curl -fT FILE "uploadUrl". Otherwise give pageUrl to the user. Then call get_media with waitSeconds until the asset is ready.`;

@Injectable()
export class CreateUpload implements Tool {
  readonly name = 'create_upload';
  readonly title = 'Create an upload';
  readonly description = `Get a link to send one local file to, when you cannot attach it to a call. ${NEXT} Its assetId is then a source.`;
  readonly annotations = ADDS;
  readonly meta = SHOWN_IN_APP;
  readonly input = z.strictObject({
    name: ShortText.optional(),
    size: z.int().min(1).optional().describe('Bytes, only if known exactly.'),
  });
  readonly output = z.object({
    assetId: z.string(),
    uploadUrl: z.string().describe('Takes one PUT of the file, with no key.'),
    resumableUrl: z.string().describe('A tus upload, for a large file or a poor connection.'),
    pageUrl: z.string().describe('A page where a person drops the file.'),
    expiresAt: z.string(),
  });

  constructor(private readonly awaited: AwaitedAssets) {}

  async run(file: z.output<typeof this.input>, { accountId }: Call) {
    return structured(await this.awaited.create(accountId, file), NEXT);
  }
}
