import { expect, it } from '@jest/globals';
import { causeOf } from './cause.js';

it('gives each cause a line, and keeps no link, password or token', () => {
  const socket = Object.assign(new Error('postgresql://me:hunter2@db.example:5432/x?a=b refused\0'), { code: 'EPIPE' });
  const request = new TypeError(`GET 'https://s3.example/b/k?X-Amz-Signature=abc' with Bearer ${'k'.repeat(40)}`, {
    cause: socket,
  });
  expect(causeOf(new Error('Storage failed.', { cause: request })).split('\n')).toEqual([
    'Storage failed.',
    "TypeError: GET 'https://s3.example' with Bearer …",
    'EPIPE: postgresql://db.example:5432 refused',
  ]);
});

it('ends a chain that loops, and keeps a program’s log whole', () => {
  const loop = new Error('again');
  loop.cause = loop;
  expect(causeOf(loop).split('\n')).toHaveLength(5);
  expect(causeOf(new Error('ffmpeg failed', { cause: 'first\nsecond' }))).toBe('ffmpeg failed\nfirst\nsecond');
});
