import type { ServerResponse } from 'node:http';
import {
  Controller,
  Head,
  HttpCode,
  HttpException,
  Logger,
  Options,
  Param,
  Patch,
  Put,
  Req,
  Res,
} from '@nestjs/common';
import { UploadLimits, Uploads } from '@renderhall/assets';
import { Config } from '@renderhall/config';
import type { Upload } from '@renderhall/database';
import { Dispatcher } from '@renderhall/jobs';
import { Server as TusServer } from '@tus/server';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { answerFor } from '../http/errors.filter.js';
import { OpenUpload } from './open-upload.js';
import { TusStore } from './tus-store.js';

/** One address for each upload, which takes the file whole by PUT or in pieces by tus. */
@Controller('mcp/uploads/:ticket')
export class UploadsController {
  private readonly log = new Logger(UploadsController.name);
  private readonly tus: TusServer;

  constructor(
    private readonly uploads: Uploads,
    private readonly limits: UploadLimits,
    private readonly dispatcher: Dispatcher,
    datastore: TusStore,
    config: Config,
  ) {
    this.tus = new TusServer({
      path: '/mcp/uploads',
      datastore,
      maxSize: config.limits.fileBytes,
      // A sender that asks for the offset has given up on its last request, so there is little to wait for.
      lockDrainTimeout: 200,
      onResponseError: (request, error) => {
        if ('status_code' in error) return undefined;
        const { status, headers, body } = answerFor(error, this.log);
        // This hook cannot return headers.
        (request.runtime!.node!.res as ServerResponse).setHeaders(new Headers(headers));
        return { status_code: status, body: JSON.stringify(body) };
      },
    });
  }

  @Put()
  @HttpCode(204)
  async put(@Param('ticket', OpenUpload) upload: Upload, @Req() { headers, raw }: FastifyRequest): Promise<void> {
    if (headers['content-length'] === undefined) throw new HttpException('Send a Content-Length.', 411);
    const length = Number(headers['content-length']);
    const size = Number(upload.size ?? length);
    if (length !== size) {
      throw new HttpException(`This target takes exactly ${size} bytes, not ${length}.`, length > size ? 413 : 400);
    }
    await this.limits.reserve(upload, size);

    // If storage fails, the socket has to outlive the stream, to carry the error.
    if (!(await this.uploads.write(upload, raw.iterator({ destroyOnReturn: false }), size))) {
      throw new HttpException('This target already holds other bytes. A changed file needs a new call.', 409);
    }
    if (upload.assetId) void this.dispatcher.probe(upload.assetId);
  }

  @Head()
  offset(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    return this.tus.handle(request.raw, reply.hijack().raw);
  }

  @Patch()
  append(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    return this.tus.handle(request.raw, reply.hijack().raw);
  }

  @Options()
  describe(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    return this.tus.handle(request.raw, reply.hijack().raw);
  }
}
