import { z } from 'zod';

const LOOPBACK = ['localhost', '127.0.0.1', '[::1]'];

export const count = z.coerce.number().int().positive();

export const list = (text: string): string[] => text.match(/[^\s,]+/g) ?? [];

export const httpUrl = z.url({ protocol: /^https?$/, abort: true, error: 'Give an http or https URL.' });

/** One that paths are added to. */
export const baseUrl = httpUrl
  .refine((text) => !/[?#]/.test(text), 'Leave out the query and the fragment.')
  .transform((text) => new URL(text).href.replace(/\/+$/, ''));

export const secureUrl = httpUrl.refine((text) => {
  const { protocol, hostname } = new URL(text);
  return protocol === 'https:' || LOOPBACK.includes(hostname);
}, 'Use https, or http on loopback.');

/** A backup writes it to an env file, between single quotes. */
export const secret = z.string().regex(/^[^'\p{Cc}]*$/u, 'Use no single quote and no control character.');
