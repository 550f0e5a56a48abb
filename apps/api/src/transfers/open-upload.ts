import { HttpException, Injectable, type PipeTransform } from '@nestjs/common';
import { Tickets, Uploads } from '@renderhall/assets';
import type { Upload } from '@renderhall/database';

/** Turns the ticket in an address into its upload. */
@Injectable()
export class OpenUpload implements PipeTransform<string, Promise<Upload>> {
  constructor(
    private readonly tickets: Tickets,
    private readonly uploads: Uploads,
  ) {}

  async transform(ticket: string): Promise<Upload> {
    const id = this.tickets.redeem('upload', ticket);
    const upload = id && (await this.uploads.open(id));
    if (!upload) throw new HttpException('This upload link is unknown or has expired. Ask for a new one.', 404);
    return upload;
  }
}
