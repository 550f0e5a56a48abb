import { Controller, HttpCode, HttpException, Param, Put, Req } from '@nestjs/common';
import { Tickets, Uploads } from '@renderhall/assets';
import type { FastifyRequest } from 'fastify';

@Controller()
export class UploadsController {
  constructor(
    private readonly tickets: Tickets,
    private readonly uploads: Uploads,
  ) {}

  @Put('mcp/uploads/:ticket')
  @HttpCode(204)
  async put(@Param('ticket') ticket: string, @Req() { headers, raw }: FastifyRequest): Promise<void> {
    const id = this.tickets.redeem('upload', ticket);
    const upload = id && (await this.uploads.open(id));
    if (!upload) throw new HttpException('This upload target is unknown or has expired. Make a new call.', 404);

    const length = headers['content-length'];
    if (length === undefined) throw new HttpException('Send a Content-Length.', 411);
    if (BigInt(length) !== upload.size) {
      const status = BigInt(length) > upload.size ? 413 : 400;
      throw new HttpException(`This target takes exactly ${upload.size} bytes, not ${length}.`, status);
    }

    // If storage fails, the socket has to outlive the stream, to carry the error.
    if (!(await this.uploads.write(upload, raw.iterator({ destroyOnReturn: false })))) {
      throw new HttpException('This target already holds other bytes. A changed file needs a new call.', 409);
    }
  }
}
