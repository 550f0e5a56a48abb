import { AppError } from '@renderhall/errors';

export type Price = { usd: number; per: 'request' | 'second' | 'minute' | 'million characters' };

/** A model or a voice, as `list_models` shows it. */
export type Listing = {
  id: string;
  kind: (typeof KINDS)[number];
  provider: string;
  description: string;
  /** Null if it is paid and the operator has not priced it. */
  price: Price | null;
  inputs?: object;
  params?: object;
};

export const KINDS = ['video', 'image', 'audio', 'speech', 'transcription'] as const;

/** What so many of a price's units come to, rounded up to the millionth of a dollar that charges are kept in. */
export function costOf({ id, price }: Pick<Listing, 'id' | 'price'>, units: number): number {
  if (!price) throw new AppError('NOT_CONFIGURED', `${id} is paid, and has no price. The operator has to give it one.`);
  return Math.max(0, Math.ceil(price.usd * units * 1e6 - 1e-4) / 1e6);
}

export const totalOf = (items: { usd: number }[]): number =>
  items.reduce((sum, { usd }) => sum + Math.round(usd * 1e6), 0) / 1e6;
