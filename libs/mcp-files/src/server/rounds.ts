import type { JSONRPCRequest, Result, ServerContext } from '@modelcontextprotocol/server';
import { invalidState } from './errors.js';
import { StateCodec, type Call, type State } from './request-state.js';

export type RecordState = (state: { id: string; expiresAt: Date }) => Promise<boolean>;

type Options = {
  secret: string | Uint8Array;
  ttlSeconds: number;
  principal: (ctx: ServerContext) => string;
  store: { isConsumed(stateId: string): Promise<boolean> };
};
type Next = (request: JSONRPCRequest, ctx: ServerContext) => Promise<Result>;

/** One request of a logical call: the first, or a retry. */
export class Round {
  lostRace = false;

  constructor(
    private readonly codec: StateCodec,
    private readonly call: Call,
    readonly state: Omit<State, 'id'>,
    /** The first request brings no state, so it has nothing to consume. */
    private readonly stateId?: string,
  ) {}

  /** Every later state keeps the first one's expiry, so none outlives the bytes that it is bound to. */
  nextState(changes: Partial<State>): Promise<string> {
    return this.codec.seal({ ...this.state, ...changes }, this.call);
  }

  async consume(record: RecordState): Promise<void> {
    if (!this.stateId || (await record({ id: this.stateId, expiresAt: new Date(this.state.expiresAtMs) }))) return;
    this.lostRace = true;
    throw invalidState();
  }
}

/** The `tools/call` middleware. States are judged here because `registerTool` turns a tool's -32602 into `isError`. */
export class Rounds {
  private readonly codec: StateCodec;
  // The SDK copies a request's context on its way to the tool, but the signal stays the same object.
  private readonly bySignal = new WeakMap<AbortSignal, Round>();

  constructor(private readonly options: Options) {
    this.codec = new StateCodec(options.secret, options.ttlSeconds);
  }

  of(ctx: ServerContext): Round {
    const round = this.bySignal.get(ctx.mcpReq.signal);
    if (!round) throw new Error('The files extension is not installed on this server.');
    return round;
  }

  async around(request: JSONRPCRequest, ctx: ServerContext, next: Next): Promise<Result> {
    const round = await this.start(request, ctx);
    this.bySignal.set(ctx.mcpReq.signal, round);

    // A tool that asks for input sees only its own state and answers, as if no upload had come between.
    const { toolState, inputResponses } = round.state;
    const requestState = (() => toolState) as ServerContext['mcpReq']['requestState'];
    const result = await next(request, { ...ctx, mcpReq: { ...ctx.mcpReq, requestState, inputResponses } });

    if (round.lostRace) throw invalidState();
    if (result['resultType'] === 'upload_required') return { ...result, content: undefined };
    if (result['resultType'] !== 'input_required') return result;
    const asked = { toolState: result['requestState'] as string | undefined, inputResponses: undefined };
    return { ...result, requestState: await round.nextState(asked) };
  }

  private async start({ params }: JSONRPCRequest, ctx: ServerContext): Promise<Round> {
    const { principal, store, ttlSeconds } = this.options;
    const call = { principal: principal(ctx), name: params?.['name'], arguments: params?.['arguments'] ?? {} };
    const { inputResponses } = ctx.mcpReq;
    const sealed = ctx.mcpReq.requestState();
    if (sealed === undefined) {
      return new Round(this.codec, call, { expiresAtMs: Date.now() + ttlSeconds * 1000, inputResponses });
    }

    const { id, ...state } = await this.codec.open(sealed, call, ctx);
    if (await store.isConsumed(id)) throw invalidState();
    return new Round(this.codec, call, { inputResponses, ...state }, id);
  }
}
