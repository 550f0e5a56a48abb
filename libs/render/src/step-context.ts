import type { Workspace } from '@renderhall/ffmpeg';
import type { Claim } from '@renderhall/jobs';

/** What one attempt at a step works with. Everything in `held` is let go when it ends. */
export type StepContext = {
  claim: Claim;
  workspace: Workspace;
  held: AsyncDisposableStack;
  /** Stops the step's programs, and makes it fail with this error. */
  abort: (error: unknown) => void;
};
