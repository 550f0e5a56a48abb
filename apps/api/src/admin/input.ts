import { json } from 'node:stream/consumers';
import { HttpException, type PipeTransform } from '@nestjs/common';
import { parseArguments } from '@renderhall/timeline';
import type { FastifyRequest } from 'fastify';
import type { z } from 'zod';
import { ShortText } from '../tools/arguments.js';

const MAX_BODY_BYTES = 10_000;

/** A pipe for `@Query` and `@Param`, with errors worded as the tools' are. */
export const parsedBy = (schema: z.ZodType): PipeTransform => ({ transform: (value) => parseArguments(schema, value) });

export const AsId = parsedBy(ShortText);

export async function readBody<Schema extends z.ZodType>(
  { headers, raw }: FastifyRequest,
  schema: Schema,
): Promise<z.output<Schema>> {
  const refuse = () => {
    throw new HttpException(`Send JSON of at most ${MAX_BODY_BYTES} bytes, with a Content-Length.`, 400);
  };
  if (!(Number(headers['content-length']) <= MAX_BODY_BYTES)) refuse();
  return parseArguments(schema, await json(raw).catch(refuse));
}
