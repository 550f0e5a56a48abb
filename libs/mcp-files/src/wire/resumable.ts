import { z } from 'zod';
import { Target, type UploadTarget } from './targets.js';

/** Our addition to the draft: in an upload target's `_meta`, a second target that is a tus upload of the same file. */
export const RESUMABLE = 'renderhall/resumable';

const Offer = z.object({ [RESUMABLE]: Target });

export function resumableOffer({ _meta }: UploadTarget): Target | undefined {
  return Offer.safeParse(_meta).data?.[RESUMABLE];
}
