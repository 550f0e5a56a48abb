import { SdkHttpError } from '@modelcontextprotocol/client';
import { fitMessage } from '@renderhall/errors';
import { parse } from 'jsonc-parser';
import { z } from 'zod';

const Refusal = z.object({ error: z.object({ message: z.string() }) });

/** The server's own words in an HTTP error, which the SDK quotes as raw JSON. */
export function reasonIn(error: unknown): string | undefined {
  const body = error instanceof SdkHttpError ? error.data['text'] : undefined;
  return typeof body === 'string' ? Refusal.safeParse(parse(body)).data?.error.message : undefined;
}

/** Any error as a message of bounded length, for a person or a model. */
export function messageOf(error: unknown): string {
  return fitMessage(reasonIn(error) ?? (error instanceof Error ? error.message : String(error)));
}
