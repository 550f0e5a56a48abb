// Sends input that is far over each kind of limit. Fails unless all of it is refused within the caps on time and memory.
// Usage: npm run bench:load -- bad-input
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { LocalFile } from '@renderhall/mcp-files';
import { requestFor } from '../../libs/mcp-files/src/testing/raw-rpc.js';
import { ffmpeg, peakMegabytes, table, timed, watchChildren } from '../support/measure.js';
import { startStack } from '../support/stack.js';

const [MOST_SECONDS, MOST_MEGABYTES] = [5, 500];

await using stack = await startStack();

function written(name: string, content: string) {
  writeFileSync(join(stack.home, name), content);
  return LocalFile.open(join(stack.home, name));
}
function made(name: string, graph: string, options = '-y') {
  ffmpeg('-f', 'lavfi', '-i', graph, options.split(' '), join(stack.home, name));
  return LocalFile.open(join(stack.home, name));
}
const many = (length: number, item: unknown) => Array.from({ length }, () => item);

const call = (tool: string, args: Record<string, unknown>) => () =>
  stack.run(tool, args).then(
    () => assert.fail('It was not refused.'),
    ({ message }: Error) => JSON.parse(message.slice(message.indexOf('{'))).error.message,
  );
const given = (tool: string, file: LocalFile) => call(tool, { source: file.name, files: [file] });
const render = (timeline: object, rest = {}) => call('render', { timeline, ...rest });
function post(args: string) {
  const request = requestFor('tools/call', { name: 'render', arguments: 'HERE' }, { token: stack.apiKey });
  const body = request.body.replace('"HERE"', () => args);
  return async () => ((await (await fetch(stack.url, { ...request, body })).json()) as any).error.message;
}

const DAY = { duration: 86_400 };
const INPUTS = {
  'A 200 MB body': post(JSON.stringify({ label: 'a'.repeat(200e6) })),
  'A million levels of JSON': post('['.repeat(1e6) + ']'.repeat(1e6)),
  'A million scenes': post(JSON.stringify({ timeline: { scenes: many(1e6, {}) } })),
  '100,000 scenes': render({ scenes: many(100_000, {}) }),
  'A scene that lasts a year': render({ scenes: [{ duration: 31e6 }] }),
  'A 16,000 pixel square PNG': given('transcode', await made('vast.png', 'color=s=16000x16000', '-frames:v 1')),
  'An 8,704 pixel square video': given('transcode', await made('vast.mp4', 'color=s=8704x8704:d=0.08', '-preset 0')),
  'Five frames that last nine days': given(
    'transcode',
    await made('slow.mkv', 'color=s=64x48:d=0.2', '-vf setpts=N*200000/TB -fps_mode passthrough'),
  ),
  'A blink, looped all day': render(
    { scenes: [{ ...DAY, layers: [{ source: 'blink.gif', loop: true }] }] },
    { files: [await made('blink.gif', 'testsrc=s=16x16:d=0.08')] },
  ),
  '40 titles, all day': render({ scenes: [DAY], layers: many(40, { text: 'a' }) }),
  'A day of 8K as 16 ladders': render(
    { fps: 240, width: 7680, height: 4320, scenes: [DAY] },
    { outputs: many(16, { format: 'hls' }) },
  ),
  '400,000 subtitles': render(
    { scenes: [{}], captions: { source: 'many.srt' } },
    { files: [await written('many.srt', '00:00:01,000 --> 00:00:02,000\na\n\n'.repeat(400_000))] },
  ),
  'Markdown quoted 50,000 deep': given('speak', await written('deep.md', '>'.repeat(50_000))),
  'A CSV of five million rows': render(
    { scenes: [{ layers: [{ text: '{{a}}' }] }] },
    { variants: 'rows.csv', files: [await written('rows.csv', `a${'\nb'.repeat(5e6)}`)] },
  ),
};

using programs = watchChildren(() => stack.pidOf('worker-1'));
const print = table('Input', 's', 'Answer');
let slowest = 0;
for (const [name, send] of Object.entries(INPUTS)) {
  const [seconds, answer] = await timed(send);
  print(name, seconds.toFixed(2), answer);
  slowest = Math.max(slowest, seconds);
}
const peaks = {
  'API peak, MB': Math.round(peakMegabytes(stack.pidOf('api'))),
  'worker peak, MB': Math.round(peakMegabytes(stack.pidOf('worker-1'))),
  'largest program, MB': Math.round(programs.peak()),
};
console.table(peaks);
assert(slowest <= MOST_SECONDS && Math.max(...Object.values(peaks)) <= MOST_MEGABYTES, 'A refusal went over a cap.');
