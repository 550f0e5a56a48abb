import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { HttpException } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { contentType } from 'mime-types';
import { packageFolder } from '../package.js';

export const webFolder = join(packageFolder, 'dist/apps/web');

const POLICY = {
  'default-src': "'none'",
  ...Object.fromEntries(['script', 'style', 'img', 'media', 'connect'].map((kind) => [`${kind}-src`, "'self'"])),
  ...Object.fromEntries(['base-uri', 'form-action', 'frame-ancestors'].map((directive) => [directive, "'none'"])),
};

/** The headers of our pages. `allowing` replaces directives of their Content Security Policy. */
export function webHeaders(allowing: Record<string, string> = {}) {
  const directives = Object.entries({ ...POLICY, ...allowing }).map((directive) => directive.join(' '));
  return {
    'content-security-policy': directives.join('; '),
    'x-content-type-options': 'nosniff',
    // A page's address can hold a ticket.
    'referrer-policy': 'no-referrer',
    'x-robots-tag': 'noindex',
    'cache-control': 'no-cache',
  };
}

/** Sends a file of the built apps/web. Its pages name all else by relative address, so they work under any prefix. */
export async function sendWebFile(reply: FastifyReply, name: string): Promise<void> {
  const type = /^[\w-]+\.\w+$/.test(name) && contentType(name);
  const content = type && (await readFile(join(webFolder, name)).catch(() => undefined));
  if (!content) throw new HttpException('There is no such file.', 404);
  reply.headers({ ...webHeaders(), 'content-type': type }).send(content);
}
