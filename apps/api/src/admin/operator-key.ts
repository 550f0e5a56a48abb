import { hash, timingSafeEqual } from 'node:crypto';
import { HttpException, Injectable } from '@nestjs/common';
import { Config } from '@renderhall/config';
import { RateLimiterMemory } from 'rate-limiter-flexible';

/** A key this long cannot be guessed, so nobody gets to lock the operator out by trying. */
const UNGUESSABLE_LENGTH = 24;
const GUESSES_A_MINUTE = 30;

const digest = (text: string) => hash('sha256', text, 'buffer');

@Injectable()
export class OperatorKey {
  private readonly guesses = new RateLimiterMemory({ points: GUESSES_A_MINUTE, duration: 60 });

  constructor(private readonly config: Config) {}

  async is(given: string): Promise<boolean> {
    const key = this.config.api.operatorKey;
    if (!key) return false;
    const isRight = timingSafeEqual(digest(given), digest(key));
    if (key.length >= UNGUESSABLE_LENGTH) return isRight;

    const wrong = await (isRight ? this.guesses.get('all') : this.guesses.penalty('all'));
    if (wrong && wrong.consumedPoints > GUESSES_A_MINUTE)
      throw new HttpException('Too many wrong keys have been tried. Wait a minute.', 429);
    return isRight;
  }
}
