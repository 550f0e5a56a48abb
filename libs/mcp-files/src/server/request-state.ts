import { hash, randomUUID } from 'node:crypto';
import { createRequestStateCodec, type ServerContext } from '@modelcontextprotocol/server';
import stringify from 'safe-stable-stringify';
import { invalidState } from './errors.js';

/** What one round of a call hands to the next, through the client. It is signed, not encrypted. */
export type State = {
  id: string;
  expiresAtMs: number;
  /** Pairs of file id and upload id. Its presence records that uploads have been asked for. */
  uploads?: [string, string][];
  /** The tool's own state and the answers that it has had, when it also asks for input. */
  toolState?: string;
  inputResponses?: ServerContext['mcpReq']['inputResponses'];
};

/** What a state is bound to. */
export type Call = { principal: string; name: unknown; arguments: unknown };

/** The arguments are parsed JSON, so number spelling is gone already, and sorting the keys removes their order. */
const hashOf = (call: Call) => hash('sha256', stringify(call), 'base64url');

export class StateCodec {
  private readonly codec;

  constructor(secret: string | Uint8Array, ttlSeconds: number) {
    this.codec = createRequestStateCodec<State & { call: string }>({ key: secret, ttlSeconds });
  }

  seal(state: Omit<State, 'id'>, call: Call): Promise<string> {
    return this.codec.mint({ ...state, id: randomUUID(), call: hashOf(call) });
  }

  async open(sealed: unknown, call: Call, ctx: ServerContext): Promise<State> {
    const state = typeof sealed === 'string' && (await this.codec.verify(sealed, ctx).catch(() => undefined));
    if (!state || state.call !== hashOf(call) || state.expiresAtMs <= Date.now()) throw invalidState();
    return state;
  }
}
