import { expect, it } from '@jest/globals';
import { concernsOf } from './concerns.js';

const worker = { name: 'w1', isDraining: false, freeBytes: 50e9 };
const queue = { name: 'encode', isPaused: false, oldestWaitSeconds: 299 };
const healthy = { workers: [worker], queues: [queue], lastHour: { succeeded: 0, failed: 2 } };

it.each([
  [{}, []],
  [{ workers: [worker, { ...worker, isDraining: true }], lastHour: { succeeded: 41, failed: 10 } }, []],
  [{ workers: [] }, ['bad: No worker is running']],
  [{ workers: [{ ...worker, freeBytes: 999_999_999 }] }, ['wait: w1 has only 1 GB of disk left']],
  [{ queues: [{ ...queue, oldestWaitSeconds: 3599.7 }] }, ['wait: A step has waited 1 h in the encode queue']],
  [{ lastHour: { succeeded: 40, failed: 10 } }, ['wait: 10 of 50 jobs failed in the last hour']],
])('judges %j', (change, expected) => {
  expect(concernsOf([], { ...healthy, ...change }).map(({ tone, text }) => `${tone}: ${text}`)).toEqual(expected);
});

it('puts what stops all work first', () => {
  const concerns = concernsOf(['s3'], { ...healthy, workers: [], queues: [{ ...queue, isPaused: true }] });
  expect(concerns.map(({ text }) => text)).toEqual([
    'Storage is down',
    'No worker is running',
    'The encode queue is paused',
  ]);
});
