import { createReadStream, createWriteStream } from 'node:fs';
import { mkdir, readdir, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { PlannedOutput } from '@renderhall/timeline';
import { pack } from 'tar-stream';
import { ffmpeg } from '../ffmpeg.js';
import type { Graph } from '../graph.js';
import type { Workspace } from '../run.js';
import { kbpsOf } from '../sound/encoders.js';
import { subtitleFile } from './subtitles.js';

const PART_SECONDS = 4;
const TAR_BLOCK = 512;

/** Each member's offset and size in the tar. */
export type Members = Record<string, [number, number]>;

export const rungName = ({ width, height }: { width: number; height: number }): string => `${width}x${height}`;

/** Cuts the streams that `args` maps into parts, and gives the master playlist. Every rung shares one soundtrack. */
export async function makeLadder(
  graph: Graph,
  args: string[],
  output: PlannedOutput,
  duration: number,
  workspace: Workspace,
): Promise<string> {
  const { tracks, soundtrack, cues } = output;
  const inLadder = (name: string) => join(workspace.dir, 'ladder', name);
  await mkdir(inLadder(''));
  const rungs = tracks.map((track, index) => `v:${index},${soundtrack ? 'agroup:sound,' : ''}name:${rungName(track)}`);
  const hls = [
    ['-f', 'hls', '-hls_time', String(PART_SECONDS), '-hls_playlist_type', 'vod', '-hls_flags', 'independent_segments'],
    ['-hls_segment_type', 'fmp4'],
    ['-hls_fmp4_init_filename', tracks.length > 1 || soundtrack ? '%v-init.mp4' : 'init.mp4'],
    ['-var_stream_map', [...rungs, ...(soundtrack ? ['a:0,agroup:sound,name:sound,default:yes'] : [])].join(' ')],
    ['-master_pl_name', 'master.m3u8', '-hls_segment_filename', 'ladder/%v-%d.m4s', 'ladder/%v.m3u8'],
  ];
  await ffmpeg(graph, [...args, ...hls.flat()], workspace);

  // A player picks a rung by its whole bit rate, and ffmpeg counts only the picture's.
  const soundBits = soundtrack ? kbpsOf(soundtrack) * 1100 : 0;
  const written = await readFile(inLadder('master.m3u8'), 'utf8');
  let master = written.replaceAll(/(?<=BANDWIDTH=)\d+/g, (bits) => String(Number(bits) + soundBits));
  if (cues.length > 0) {
    const playlist = [
      `#EXT-X-TARGETDURATION:${Math.ceil(duration)}`,
      '#EXT-X-PLAYLIST-TYPE:VOD',
      `#EXTINF:${duration.toFixed(3)},`,
    ];
    await writeFile(
      inLadder('captions.m3u8'),
      ['#EXTM3U', '#EXT-X-VERSION:3', ...playlist, 'captions.vtt', '#EXT-X-ENDLIST\n'].join('\n'),
    );
    await writeFile(inLadder('captions.vtt'), subtitleFile(cues, 'vtt'));
    const group =
      '#EXT-X-MEDIA:TYPE=SUBTITLES,GROUP-ID="captions",NAME="Captions",AUTOSELECT=YES,URI="captions.m3u8"\n';
    master = master
      .replaceAll(/^#EXT-X-STREAM-INF.*/gm, '$&,SUBTITLES="captions"')
      .replace('#EXT-X-STREAM-INF', `${group}$&`);
  }
  await writeFile(inLadder('master.m3u8'), master);
  return inLadder('master.m3u8');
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
