import type { IncomingMessage } from 'node:http';
import { Injectable } from '@nestjs/common';
import { isJsonContentType } from '@modelcontextprotocol/server';
import { Config } from '@renderhall/config';
import { readJson, RequestRefused } from '@renderhall/mcp-files';
import { Allowance } from './allowance.js';

/** Room for the largest timeline, beside the inline files. */
const ARGUMENT_BYTES = 16 * 1024 * 1024;
/** The SDK's errors quote what is not an argument, and each notification repeats an id or a progress token. */
const ENVELOPE_LENGTH = 256 * 1024;
const TOKEN_LENGTH = 256;

/** The parts that have limits. Nothing has checked their types yet. */
type Message = {
  id?: unknown;
  params?: { _meta?: { progressToken?: unknown }; notifications?: { taskIds?: unknown } };
} | null;

/** Reads an MCP message within the limits of docs/limits.md, so that the SDK and the tools meet nothing unbounded. */
@Injectable()
export class MessageReader {
  private readonly maxBytes: number;
  private readonly bytes: Allowance;
  private readonly requests = new Allowance(4000, 'open requests');
  private readonly tasks = new Allowance(10_000, 'tasks in its listeners');

  constructor({ limits }: Config) {
    this.maxBytes = ARGUMENT_BYTES + Math.ceil((limits.inlineBytes * 4) / 3);
    this.bytes = new Allowance(8 * this.maxBytes, 'bytes in open requests');
  }

  /** Puts the account's shares in `held`, for the caller to give back once it has answered. */
  async read(request: IncomingMessage, accountId: string, held: DisposableStack): Promise<unknown> {
    held.use(this.requests.shareOf(accountId)).take(1);
    // The SDK refuses these by their headers alone.
    if (request.method !== 'POST' || !isJsonContentType(request.headers['content-type'])) return null;

    const onBytes = held.use(this.bytes.shareOf(accountId)).take;
    const message = (await readJson(request, { maxBytes: this.maxBytes, onBytes })) as Message;
    checkEnvelope(message);
    const taskIds = message?.params?.notifications?.taskIds;
    if (Array.isArray(taskIds)) held.use(this.tasks.shareOf(accountId)).take(taskIds.length);
    return message;
  }
}

function checkEnvelope(message: Message): void {
  // The SDK would run a 2025 client's batch, as one request against the account's rate.
  if (Array.isArray(message)) throw new RequestRefused(400, 'Send one JSON-RPC message to a request, not a batch.');

  const { id, params } = message ?? {};
  if ([id, params?._meta?.progressToken].some((token) => typeof token === 'string' && token.length > TOKEN_LENGTH)) {
    throw new RequestRefused(400, `An id or a progressToken may have ${TOKEN_LENGTH} characters.`);
  }
  const envelope = JSON.stringify(message, function (this: unknown, key, value: unknown) {
    return this === params && key === 'arguments' ? undefined : value;
  });
  if (envelope.length > ENVELOPE_LENGTH) {
    throw new RequestRefused(413, `Apart from its arguments, a message may have ${ENVELOPE_LENGTH} characters.`);
  }
}
