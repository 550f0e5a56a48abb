import { spawnSync } from 'node:child_process';
import { mkdtempSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { assemble, encodeSegments, probe, subfolder, type OpenSource } from '@renderhall/ffmpeg';
import { JobRequest, mapSources, plan, Sources, type EditRequest, type Segment } from '@renderhall/timeline';
import { ENCODERS, inMov } from '../../libs/ffmpeg/src/picture/encoders.js';
import { input } from './inputs.js';
import type { Workload } from './workloads.js';

export const LOSSLESS = '-c:v libx264 -preset ultrafast -qp 0 -pix_fmt yuv420p'.split(' ');
/** What `standard` does with footage, for a command that is to do only our encoding. */
export const X264_OF_FOOTAGE = ENCODERS.h264.args({
  rate: { num: 30, den: 1 },
  encoding: { quality: 'standard' },
  shot: { picture: { reads: [{}] }, overlays: [] },
  overlays: [],
} as unknown as Segment);
const LIMITS = { videoPixels: 1e8, stillPixels: 1e8, outputSeconds: 1e5, scenes: 100 };

/** The picture that Renderhall composes for a workload, before any encoder has lost some of it. */
export async function ownLossless({ tool, request }: Workload, folder: string): Promise<string> {
  ENCODERS.h264.args = ({ rate }) => [...LOSSLESS, '-x264-params', 'stitchable=1', ...inMov(rate)];
  const workspace = {
    dir: mkdtempSync(join(folder, 'lossless-')),
    cacheDir: folder,
    threads: 2,
    signal: new AbortController().signal,
  };
  const names = new Set<string>();
  mapSources(request, (name) => (names.add(name), name));
  const sources = new Map<string, OpenSource & { sha256: string }>();
  for (const name of names) {
    // As on a worker, the path has no extension.
    const file = { name, location: join(workspace.dir, `source${sources.size}`) };
    symlinkSync(input(name), file.location);
    sources.set(name, { ...file, sha256: name, media: (await probe(file, LIMITS, workspace)).media });
  }
  const planned = plan(JobRequest.parse({ tool, request }) as EditRequest, new Sources(sources), LIMITS, {
    copying: false,
  });
  const output = planned.outputs[0]!;
  const paths = [];
  for (const segment of output.tracks[0]!.segments as Segment[]) {
    // With a keyframe interval of its own, no segment is a hold.
    const whole = { ...segment, encoding: { ...segment.encoding, keyframeEvery: segment.frames } };
    paths.push((await encodeSegments([whole], sources, await subfolder(workspace)))[0]!.path);
  }
  return assemble(output, { tracks: [paths] }, planned, workspace);
}

function report(args: string[], ...patterns: RegExp[]): number[] {
  const { stderr } = spawnSync('ffmpeg', ['-nostdin', '-nostats', ...args, '-f', 'null', '-'], { encoding: 'utf8' });
  return patterns.map((pattern) => Number(pattern.exec(stderr)?.[1]));
}

export function compare(path: string, lossless: string) {
  const graph = '[0:v]settb=1/30,setpts=N[a];[1:v]settb=1/30,setpts=N,split[b][c];[a][b]psnr[d];[d][c]ssim';
  const [psnr = 0, ssim = 0] = report(
    ['-i', path, '-i', lossless, '-an', '-filter_complex', graph],
    /average:(\S+)/,
    /All:(\S+)/,
  );
  return { psnr, ssim };
}

export function levels(path: string): string {
  const [lufs, peak] = report(
    ['-i', path, '-af', 'ebur128=framelog=quiet:peak=true'],
    /I: +(\S+) LUFS/,
    /Peak: +(\S+) dBFS/,
  );
  return `${lufs} LUFS, ${peak} dBTP`;
}
