import { expect, it } from '@jest/globals';
import { chaos } from '../chaos/chaos.js';

// The faults that end quickly. `npm run chaos` has them all.
const faults = ['kill a worker', 'kill an API', 'kill postgres', 'flush valkey', 'cut connections to s3'];

it('a short run of mixed jobs under faults loses nothing and leaves nothing behind', async () => {
  const { faults: struck } = await chaos({ seed: 'short', jobs: 20, faults });
  expect(struck).toBeGreaterThanOrEqual(faults.length);
}, 300_000);
