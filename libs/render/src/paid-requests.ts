import type { Spend } from '@renderhall/accounts';
import type { Charge } from '@renderhall/database';
import { AppError } from '@renderhall/errors';
import type { Claim } from '@renderhall/jobs';
import { Refused, Throttled, Unanswered } from '@renderhall/providers';

/** How long after its start a step still waits out a provider's rate limit. */
const PATIENCE_MS = 3600_000;

export function outcomeUnknown(modelId: string, cause?: unknown): AppError {
  const what = `A request to ${modelId} got no usable answer, so it may or may not have run.`;
  const fix = 'It was not sent again, and its price counts as spent. Check with the provider before you try again.';
  return new AppError('OUTCOME_UNKNOWN', `${what} ${fix}`, { cause });
}

/** Sends the request that a charge was opened for. The charge is withdrawn only if the provider certainly did nothing. */
export async function sendOnce<Answer>(spend: Spend, charge: Charge, send: () => Promise<Answer>): Promise<Answer> {
  try {
    return await send();
  } catch (error) {
    const didNothing = error instanceof Refused || (error instanceof Unanswered && !error.mayHaveRun);
    if (!didNothing) throw outcomeUnknown(charge.model, error);
    await spend.withdraw(charge);
    throw error;
  }
}

/** Runs a step that calls a provider. If the provider asks for a wait, the step comes back after it. */
export async function patiently(claim: Claim, run: () => Promise<void>): Promise<void> {
  try {
    await run();
  } catch (error) {
    if (!(error instanceof Throttled) || Date.now() - Number(claim.step.startedAt) > PATIENCE_MS) throw error;
    claim.report(0, 'waiting for the provider');
    await claim.postpone(error.waitMs);
  }
}
