import { Controller, Get, Header, HttpCode, HttpException, Options, Param, Put, Query, Req, Res } from '@nestjs/common';
import { AwaitedAssets } from '@renderhall/assets';
import type { Upload } from '@renderhall/database';
import { readBody } from '@renderhall/mcp-files';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { OpenUpload } from '../transfers/open-upload.js';
import { sendWebFile } from './web-files.js';

const MAX_SAMPLE_BYTES = 1e6;
const Picked = z.object({ name: z.string(), size: z.coerce.number().int().min(0) });

/** A ticket is all the proof there is, so the MCP App may use it from its host's origin. */
const AnyOrigin = Header('access-control-allow-origin', '*');

/** The page at `pageUrl`, and the two requests that it makes besides tus. */
@Controller()
export class UploadPageController {
  constructor(private readonly awaited: AwaitedAssets) {}

  @Get('web/:name')
  file(@Param('name') name: string, @Res() reply: FastifyReply): Promise<void> {
    return sendWebFile(reply, name);
  }

  /** The same for any ticket. The page asks about it, and can then explain an expired one to a person. */
  @Get('upload/:ticket')
  page(@Res() reply: FastifyReply): Promise<void> {
    return sendWebFile(reply, 'upload.html');
  }

  @Get('upload/:ticket/file')
  @AnyOrigin
  @Header('cache-control', 'no-store')
  status(@Param('ticket', OpenUpload) upload: Upload) {
    return this.awaited.status(upload);
  }

  /** The body is samples of the file, by which it is known again. */
  @Put('upload/:ticket/file')
  @AnyOrigin
  @HttpCode(204)
  async choose(@Param('ticket', OpenUpload) upload: Upload, @Query() query: unknown, @Req() request: FastifyRequest) {
    const picked = Picked.safeParse(query).data;
    if (!picked) throw new HttpException('Send the file’s name and size.', 400);
    const samples = await readBody(request.raw, { maxBytes: MAX_SAMPLE_BYTES });
    await this.awaited.choose(upload, { ...picked, samples });
  }

  @Options('upload/:ticket/file')
  @AnyOrigin
  @Header('access-control-allow-methods', 'GET, PUT')
  @HttpCode(204)
  preflight(): void {}
}
