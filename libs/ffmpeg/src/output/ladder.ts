import { createReadStream, createWriteStream } from 'node:fs';
import { mkdir, readdir, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { PlannedOutput } from '@renderhall/timeline';
import { pack } from 'tar-stream';
import type { Workspace } from '../run.js';

const PART_SECONDS = 4;
const TAR_BLOCK = 512;

/** Each member's offset and size in the tar. */
export type Members = Record<string, [number, number]>;

export const rungName = ({ width, height }: { width: number; height: number }): string => `${width}x${height}`;

/** Every rung shares one soundtrack and one set of subtitles. */
export async function ladderArguments(
  { tracks, soundtrack, cues }: PlannedOutput,
  { dir }: Workspace,
): Promise<string[]> {
  await mkdir(join(dir, 'ladder'));
  const rungs = tracks.map((track, index) => {
    const subtitles =
      cues.length === 0 ? [] : index === 0 ? ['s:0', 'sgroup:captions', 'sname:Captions'] : ['sgroup:captions'];
    return [`v:${index}`, ...(soundtrack ? ['agroup:sound'] : []), ...subtitles, `name:${rungName(track)}`].join(',');
  });
  return [
    ['-f', 'hls', '-hls_time', String(PART_SECONDS), '-hls_playlist_type', 'vod', '-hls_flags', 'independent_segments'],
    [
      '-hls_segment_type',
      'fmp4',
      '-hls_fmp4_init_filename',
      tracks.length > 1 || soundtrack ? '%v-init.mp4' : 'init.mp4',
    ],
    ['-var_stream_map', [...rungs, ...(soundtrack ? ['a:0,agroup:sound,name:sound,default:yes'] : [])].join(' ')],
    ['-master_pl_name', 'master.m3u8', '-hls_segment_filename', 'ladder/%v-%d.m4s', 'ladder/%v.m3u8'],
  ].flat();
}

/** Packs the folder of a master playlist, uncompressed, so that its members can be served by range. */
export async function packLadder(master: string, { signal }: Workspace): Promise<{ path: string; members: Members }> {
  const folder = dirname(master);
  const path = `${folder}.tar`;
  const members: Members = {};
  const tar = pack();
  const fill = async () => {
    let offset = 0;
    for (const name of await readdir(folder)) {
      const file = join(folder, name);
      const { size } = await stat(file);
      members[name] = [offset + TAR_BLOCK, size];
      offset += TAR_BLOCK * (1 + Math.ceil(size / TAR_BLOCK));
      await pipeline(createReadStream(file), tar.entry({ name, size }), { signal });
      await rm(file);
    }
    tar.finalize();
  };
  await Promise.all([pipeline(tar, createWriteStream(path), { signal }), fill()]);
  return { path, members };
}
