import { createHmac, timingSafeEqual } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Config } from '@renderhall/config';

type Purpose = 'upload' | 'download';

/** A ticket lets whoever holds it do one thing to one upload or asset, for a time, with no key. */
@Injectable()
export class Tickets {
  constructor(private readonly config: Config) {}

  issue(purpose: Purpose, id: string, expiresAt: Date): string {
    const claim = `${id}.${Math.floor(expiresAt.getTime() / 1000)}`;
    const signature = createHmac('sha256', this.config.api.secret).update(`${purpose}:${claim}`).digest('base64url');
    return `${claim}.${signature}`;
  }

  /** The id that a genuine, unexpired ticket names. */
  redeem(purpose: Purpose, ticket: string): string | undefined {
    const [id = '', seconds] = ticket.split('.');
    const expiresAt = new Date(Number(seconds) * 1000);
    const [given, genuine] = [Buffer.from(ticket), Buffer.from(this.issue(purpose, id, expiresAt))];
    const isGenuine = given.length === genuine.length && timingSafeEqual(given, genuine);
    return isGenuine && expiresAt > new Date() ? id : undefined;
  }
}
