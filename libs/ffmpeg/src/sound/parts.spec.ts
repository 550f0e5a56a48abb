import { expect, it } from '@jest/globals';
import { Graph } from '../graph.js';
import { sum } from './parts.js';

const RATE = 48_000;
const sources = new Map([['talk', { name: 'talk', location: 'talk', media: { origin: 0, sound: { streams: [0] } } }]]);

/** Each clip is its place in the mix and in the source, and lasts 100 s. */
function decodersFor(...places: [start: number, from: number][]) {
  const plain = { source: 'talk', speed: 1, length: 100 * RATE, volume: 1, fades: [] };
  const graph = new Graph();
  const clips = places.map(([start, from]) => ({ ...plain, start: start * RATE, from }));
  sum(graph, clips, 0, 300 * RATE, { sampleRate: RATE, channels: 2 }, sources);
  return graph.inputs.length;
}

it('decodes once for clips that only skip pauses', () => {
  expect(decodersFor([0, 0], [100, 102], [200, 205])).toBe(1);
});

it.each([
  ['plays it again', [100, 0]],
  ['plays over it', [50, 102]],
  ['skips far ahead', [100, 500]],
])('opens a source again for a clip that %s, so that no sound waits in memory', (_, second) => {
  expect(decodersFor([0, 0], second)).toBe(2);
});
