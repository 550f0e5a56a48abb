import { z } from 'zod';
import { outputOf, ProgramFailed, type Workspace } from '../run.js';

/** ffprobe writes many numbers as strings, and leaves out what it does not know. */
const number = z.coerce.number().optional().catch(undefined);
const disposition = z.record(z.string(), z.number()).default({});

const Stream = z.object({
  index: z.number(),
  codec_type: z.string().optional(),
  codec_name: z.string().optional(),
  profile: z.string().optional(),
  codec_tag_string: z.string().optional(),
  width: z.number().default(0),
  height: z.number().default(0),
  pix_fmt: z.string().optional(),
  nal_length_size: number,
  extradata_hash: z.string().optional(),
  field_order: z.string().optional(),
  r_frame_rate: z.string().default('0/0'),
  channels: z.number().default(0),
  sample_rate: number,
  start_time: number,
  side_data_list: z.array(z.object({ side_data_type: z.string().default(''), dv_profile: number })).default([]),
  disposition,
  tags: z.record(z.string(), z.string()).default({}),
});
export type Stream = z.infer<typeof Stream>;

const Header = z.object({
  streams: z.array(Stream).default([]),
  stream_groups: z
    .array(
      z.object({
        index: z.number(),
        type: z.string(),
        components: z.array(z.object({ width: number, height: number })).default([]),
        disposition,
      }),
    )
    .default([]),
  format: z.object({ format_name: z.string(), duration: number }),
});

export type Header = z.infer<typeof Header> & {
  /** The demuxer's first name, such as `mov`. */
  container: string;
  /** Whether the duration is a guess from the bit rate. */
  isEstimated: boolean;
};

/** Other tags are left out, since an editor's history in one can take many megabytes. */
const SHOWN = '-show_format -show_streams -show_stream_groups -show_entries format_tags=none:stream_tags=alpha_mode';

/** What a file says about itself. `input` is ffprobe's input arguments. */
export async function readHeader(
  input: string[],
  workspace: Workspace,
  onLog?: (line: string) => void,
): Promise<Header> {
  let isEstimated = false;
  const args = ['-v', 'warning', '-of', 'json', '-show_data_hash', 'sha256', ...SHOWN.split(' '), ...input];
  const report = await outputOf('ffprobe', args, workspace, {
    onLog: (line) => {
      isEstimated ||= line.includes('Estimating duration');
      onLog?.(line);
    },
  });
  return headerOf(JSON.parse(report), isEstimated);
}

export function headerOf(report: unknown, isEstimated: boolean): Header {
  const { data: header } = Header.safeParse(report);
  if (!header) throw new ProgramFailed('ffprobe', ['its header makes no sense']);
  return { ...header, container: header.format.format_name.split(',')[0] ?? '', isEstimated };
}

const preferred = (streams: Stream[]) => streams.find((stream) => stream.disposition.default) ?? streams[0];

/** Cover art and thumbnails are not the picture. */
export function pictureStream({ streams }: Header): Stream | undefined {
  const isPicture = ({ codec_type, disposition: flags }: Stream) =>
    codec_type === 'video' && !flags.attached_pic && !flags.timed_thumbnails;
  return preferred(streams.filter(isPicture));
}

/** The track that a player would choose, of those that ffmpeg can decode. */
export function soundStreams({ streams, container }: Header): Stream[] {
  const sounds = streams.filter((stream) => stream.codec_type === 'audio');
  const usable = sounds.filter(
    (stream) => stream.codec_name && stream.codec_name !== 'apple_apac' && stream.channels > 0,
  );
  const isTrackPerChannel =
    ['mxf', 'mov'].includes(container) &&
    usable.length > 1 &&
    usable.every((stream) => stream.channels === 1 && stream.codec_name?.startsWith('pcm'));
  if (isTrackPerChannel) return usable.slice(0, 2);
  const chosen = preferred(usable) ?? sounds.find((stream) => !stream.codec_name);
  return chosen ? [chosen] : [];
}
