import type { PipeTransform } from '@nestjs/common';
import { readJson } from '@renderhall/mcp-files';
import { parseArguments } from '@renderhall/timeline';
import type { FastifyRequest } from 'fastify';
import type { z } from 'zod';
import { ShortText } from '../tools/arguments.js';

const MAX_BODY_BYTES = 10_000;

/** A pipe for `@Query` and `@Param`, with errors worded as the tools' are. */
export const parsedBy = (schema: z.ZodType): PipeTransform => ({ transform: (value) => parseArguments(schema, value) });

export const AsId = parsedBy(ShortText);

export async function readBody<Schema extends z.ZodType>(
  { raw }: FastifyRequest,
  schema: Schema,
): Promise<z.output<Schema>> {
  return parseArguments(schema, await readJson(raw, { maxBytes: MAX_BODY_BYTES }));
}
