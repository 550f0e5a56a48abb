// Times each feature through MCP, the CLI and the bridge, from a stored source to a saved file, beside one ffmpeg command.
// Usage: npm run bench:features -- [--seconds 10] [FEATURE…]
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { host } from '../test/e2e/host-bridge.js';
import { runCli } from '../test/support/cli.js';
import { tempFolder } from '../test/support/index.js';
import { input } from './speed/inputs.js';
import { AAC, X264 } from './speed/workloads.js';
import { ffmpeg, table, timed } from './support/measure.js';
import { startStack, type Client } from './support/stack.js';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { seconds: { type: 'string', default: '10' } },
});
const seconds = Number(values.seconds);

await using stack = await startStack();
const folder = tempFolder();
process.chdir(folder);

// None of these is a source of the main benchmark. They are 720p, and the sound is ten times as long as the picture.
const looped = (name: string, length: number) => ['-stream_loop', '-1', '-i', input(name), '-t', `${length}`];
const CAMERA = ['-s', '1280x720', '-preset', 'superfast', '-g', '30', '-b:v', '8M'];
const HLG = 'format=yuv420p10le,setparams=colorspace=bt2020nc:color_primaries=bt2020:color_trc=arib-std-b67';
ffmpeg(looped('narration.wav', seconds * 10), '-ac', '2', 'talk.wav');
ffmpeg('-i', 'talk.wav', looped('fast-30.mp4', seconds), ['-map', '1:v', '-map', '0:a'], CAMERA, 'video.mp4');
ffmpeg('-i', 'video.mp4', '-vf', HLG, CAMERA, 'hdr.mp4');
const stamp = (time: number) => new Date(time * 1000).toISOString().slice(11, 23).replace('.', ',');
const cues = Array.from(
  { length: seconds / 2 },
  (_, n) => `${n + 1}\n${stamp(n * 2)} --> ${stamp(n * 2 + 1.9)}\nLine ${n}\n`,
);
writeFileSync('lines.srt', cues.join('\n'));

type Feature = { files: string[]; tool: string; args: (ids: string[]) => object; command: string };
const convert = (file: string, output: object, command: string): Feature => ({
  files: [file],
  tool: 'render',
  args: ([source]) => ({ timeline: { scenes: [{ source }] }, outputs: [output] }),
  command: `-i ${file} ${command}`,
});
const MP4 = `${[...X264, ...AAC].join(' ')} out`;
const rung = (height: number, n: number) => `-map 0:v -map 0:a -filter:v:${n} scale=-2:${height}`;

const FEATURES: Record<string, Feature> = {
  mp4: convert('video.mp4', {}, MP4),
  webm: convert(
    'video.mp4',
    { format: 'webm' },
    '-c:v libvpx-vp9 -deadline realtime -cpu-used 6 -row-mt 1 -crf 26 -b:v 0 out.webm',
  ),
  mov: convert('video.mp4', { format: 'mov' }, '-c:v prores_aw -profile:v 2 -c:a pcm_s16le out.mov'),
  gif: convert(
    'video.mp4',
    { format: 'gif', width: 480 },
    '-vf fps=15,scale=480:-2,split[a][b];[a]palettegen[p];[b][p]paletteuse out.gif',
  ),
  hls: convert(
    'video.mp4',
    { format: 'hls' },
    `${[720, 480, 360].map(rung).join(' ')} -c:v libx264 -preset veryfast -crf 20 -g 60 -f hls -hls_time 4 out.m3u8`,
  ),
  jpg: convert('video.mp4', { format: 'jpg', at: 5 }, '-ss 5 -frames:v 1 -q:v 3 -update 1 out.jpg'),
  mp3: convert('talk.wav', { format: 'mp3' }, '-b:a 192k out.mp3'),
  m4a: convert('talk.wav', { format: 'm4a' }, '-b:a 160k out.m4a'),
  opus: convert('talk.wav', { format: 'opus' }, '-b:a 128k out.opus'),
  flac: convert('talk.wav', { format: 'flac' }, 'out.flac'),
  wav: convert('talk.wav', { format: 'wav' }, 'out.wav'),
  hdr: convert(
    'hdr.mp4',
    {},
    `-vf scale=out_color_matrix=bt709:out_primaries=bt709:out_transfer=bt709:intent=perceptual ${MP4}`,
  ),
  captions: {
    files: ['video.mp4', 'lines.srt'],
    tool: 'render',
    args: ([source, captions]) => ({ timeline: { scenes: [{ source }], captions: { source: captions } } }),
    command: `-i video.mp4 -vf subtitles=lines.srt ${MP4}`,
  },
  removeSilence: {
    files: ['talk.wav'],
    tool: 'render',
    args: ([source]) => ({ timeline: { scenes: [{ source, removeSilence: true }] }, outputs: [{ format: 'mp3' }] }),
    command: '-i talk.wav -af silenceremove=stop_periods=-1:stop_duration=0.5:stop_threshold=-40dB -b:a 192k out.mp3',
  },
  inspect_media: {
    files: ['video.mp4'],
    tool: 'inspect_media',
    args: ([source]) => ({ source }),
    command: `-i video.mp4 -vf scdet,fps=12/${seconds},scale=400:-2,tile=4x3 -update 1 out.jpg -vn -af ebur128=peak=true,silencedetect -f null -`,
  },
};

/** Each gives the time of one call. The CLI's includes its own start, and the bridge's does not. */
const WAYS: Record<
  string,
  (client: Client, tool: string, args: Record<string, unknown>) => Promise<[number, unknown]>
> = {
  MCP: (client, tool, args) => timed(async () => (await client.run(tool, args)).save(tempFolder())),
  CLI: ({ env }, tool, args) => {
    writeFileSync('request.json', JSON.stringify(args));
    const words = tool === 'render' ? ['render', join(folder, 'request.json')] : ['inspect-media', String(args.source)];
    return timed(async () => {
      const { code, stderr } = await runCli(words, env, tempFolder());
      if (code !== 0) throw new Error(stderr);
    });
  },
  bridge: async ({ env }, tool, args) => {
    await using bridge = await host(tempFolder(), env, { flags: ['--wait', '3600'] });
    await bridge.client.listTools();
    return await timed(async () => {
      const { isError, content } = await bridge.call(tool, args, { timeout: 3_600_000 });
      if (isError) throw new Error(JSON.stringify(content));
    });
  },
};

const print = table('Feature', 'ffmpeg, s', ...Object.keys(WAYS).map((way) => `${way}, s`));
for (const [name, { files, tool, args, command }] of Object.entries(FEATURES)) {
  if (positionals.length > 0 && !positionals.includes(name)) continue;
  const times = [(await timed(() => ffmpeg(command.split(' '))))[0]];
  for (const way of Object.values(WAYS)) {
    await using client = await stack.newClient();
    times.push((await way(client, tool, { ...args(await client.add(...files)) }))[0]);
  }
  print(name, ...times.map((time) => time.toFixed(2)));
}
