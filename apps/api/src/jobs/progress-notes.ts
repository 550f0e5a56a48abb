import type { ServerContext } from '@modelcontextprotocol/server';
import type { ListedAsset } from '@renderhall/assets';
import type { Job } from '@renderhall/database';
import { progressOf } from '@renderhall/jobs';
import { assetView } from './asset-view.js';
import { describeProgress } from './job-view.js';

const EVERY_MS = 900;

/** Tells a waiting caller how things stand, if it asked to be told. Many hosts restart their timeout on each note. */
export function progressNotes({ mcpReq }: ServerContext) {
  const progressToken = mcpReq._meta?.progressToken;
  let [hundredths, sentAt] = [-1, 0];

  function send(share: number, message: string): void {
    if (progressToken === undefined || Date.now() - sentAt < EVERY_MS) return;
    // Progress must rise with every note, even while nothing moves.
    [hundredths, sentAt] = [Math.max(hundredths + 1, Math.round(Math.min(share, 0.99) * 10_000)), Date.now()];
    const params = { progressToken, progress: hundredths / 100, total: 100, message };
    mcpReq.notify({ method: 'notifications/progress', params }).catch(() => {});
  }

  return {
    ofJob: (job: Job) => send(progressOf(job).progress, describeProgress(job)),
    ofAsset: (asset: ListedAsset) => {
      const { state, receivedBytes, size = Infinity } = assetView(asset);
      send(receivedBytes / size, state === 'uploading' ? `Uploading, ${receivedBytes} bytes so far` : 'Probing');
    },
  };
}
