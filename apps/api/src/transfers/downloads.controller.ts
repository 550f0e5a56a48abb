import { pipeline } from 'node:stream/promises';
import { Controller, Get, HttpException, Logger, Options, Param, Res } from '@nestjs/common';
import { Assets, Tickets } from '@renderhall/assets';
import { AppError } from '@renderhall/errors';
import { UNKNOWN_TYPE } from '@renderhall/mcp-files';
import { ObjectStore } from '@renderhall/storage';
import type { FastifyReply } from 'fastify';
import { lookup } from 'mime-types';
import { CORS, fileHeaders } from './file-headers.js';
import { selectBytes } from './ranges.js';

/** A stretch of an object: all of an asset, or one member of its tar. */
type File = { name: string; mimeType: string; objectKey: string; offset: number; size: number; etag: string };

/** Fastify sends HEAD requests to the GET routes. */
@Controller()
export class DownloadsController {
  private readonly log = new Logger(DownloadsController.name);

  constructor(
    private readonly tickets: Tickets,
    private readonly assets: Assets,
    private readonly objects: ObjectStore,
  ) {}

  @Get('mcp/downloads/:ticket')
  async target(@Param('ticket') ticket: string, @Res() reply: FastifyReply): Promise<void> {
    await this.send(reply, await this.redeem(ticket), { inline: false });
  }

  @Get('media/:ticket/*')
  async link(@Param('ticket') ticket: string, @Param('*') name: string, @Res() reply: FastifyReply): Promise<void> {
    const asset = await this.redeem(ticket);
    const member = name.includes('\0') ? 'missing' : await this.assets.member(asset.id, name);
    if (member === 'missing') throw new HttpException('The stream has no such file.', 404);
    if (member === 'not an archive') return this.send(reply, asset, { inline: true });

    const mimeType = lookup(name) || UNKNOWN_TYPE;
    const etag = `"${asset.sha256}-${member.offset}"`;
    await this.send(reply, { ...asset, ...member, name, mimeType, etag }, { inline: true });
  }

  @Options(['mcp/downloads/:ticket', 'media/:ticket/*'])
  preflight(@Res() reply: FastifyReply): void {
    reply.status(204).headers(CORS).send();
  }

  private async redeem(ticket: string) {
    const id = this.tickets.redeem('download', ticket);
    const asset = id && (await this.assets.findForTicket(id));
    if (!asset) throw new HttpException('This link is unknown or has expired. Ask for a fresh one.', 404);
    return { ...asset, offset: 0, size: Number(asset.size), etag: `"${asset.sha256}"` };
  }

  private async send(reply: FastifyReply, file: File, { inline }: { inline: boolean }): Promise<void> {
    const { size, etag } = file;
    const selection = selectBytes(reply.request.headers, etag, size);
    if (!('start' in selection)) {
      const unsatisfied = selection.status === 416 && { 'content-range': `bytes */${size}` };
      reply
        .status(selection.status)
        .headers({ ...CORS, etag, ...unsatisfied })
        .send();
      return;
    }

    const { status, start, length } = selection;
    const range = { start: file.offset + start, end: file.offset + start + length - 1 };
    // Opened before any header goes out, so that a storage failure can still be an error status.
    const body = reply.request.method === 'GET' && length > 0 ? await this.objects.get(file.objectKey, { range }) : [];
    reply.hijack().raw.writeHead(status, {
      ...fileHeaders(file, inline),
      etag,
      'content-length': length,
      ...(status === 206 && { 'content-range': `bytes ${start}-${start + length - 1}/${size}` }),
    });
    // Either end may break off. The client then has less than Content-Length, and can ask for the rest.
    await pipeline(body, reply.raw).catch((err: unknown) => {
      if (err instanceof AppError) this.log.error({ err }, 'download broke off');
    });
  }
}
