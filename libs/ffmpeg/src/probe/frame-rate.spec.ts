import { expect, it } from '@jest/globals';
import { frameRateOf } from './frame-rate.js';

const steady = (fps, round = (time) => time) => Array.from({ length: 300 }, (_, n) => round(n / fps));
const toMilliseconds = (time) => Math.round(time * 1000) / 1000;

it.each([
  ['29.97 in milliseconds', steady(30_000 / 1001, toMilliseconds), '30000/1001', [30_000, 1001]],
  ['24', steady(24), '24/1', [24, 1]],
  ['a browser’s header of 1000', steady(30, toMilliseconds), '1000/1', [30, 1]],
  ['a phone’s drifting clock', steady(30.01), '90000/2999', [30, 1]],
  ['an interlaced header’s field rate', steady(25), '50/1', [25, 1]],
  ['a time-lapse', steady(5), '5/1', [5, 1]],
  ['a screen that seldom changes', [0, 0.5, 2, 2.1, 7, 9], '2/1', [30, 1]],
  ['one frame', [0], '0/0', [30, 1]],
])('finds the rate of %s', (_, times, header, [num, den]) => {
  expect(frameRateOf(times, header)).toEqual({ num, den });
});
