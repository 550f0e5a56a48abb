import { z } from 'zod';
import { Pixels, Source, text, Time } from './values.js';

export type PictureCodec = 'h264' | 'vp9' | 'prores' | 'lossless' | 'jpeg';
export type SoundCodec = 'aac' | 'mp3' | 'opus' | 'flac' | 'pcm';

type FormatFacts = { mimeType: string; extension?: string; picture?: PictureCodec; sound?: SoundCodec };

const formats = {
  mp4: { mimeType: 'video/mp4', picture: 'h264', sound: 'aac' },
  webm: { mimeType: 'video/webm', picture: 'vp9', sound: 'opus' },
  mov: { mimeType: 'video/quicktime', picture: 'prores', sound: 'pcm' },
  gif: { mimeType: 'image/gif', picture: 'lossless' },
  hls: { mimeType: 'application/x-tar', extension: 'tar', picture: 'h264', sound: 'aac' },
  jpg: { mimeType: 'image/jpeg', picture: 'jpeg' },
  mp3: { mimeType: 'audio/mpeg', sound: 'mp3' },
  m4a: { mimeType: 'audio/mp4', sound: 'aac' },
  m4b: { mimeType: 'audio/mp4', sound: 'aac' },
  opus: { mimeType: 'audio/ogg', sound: 'opus' },
  flac: { mimeType: 'audio/flac', sound: 'flac' },
  wav: { mimeType: 'audio/wav', sound: 'pcm' },
  srt: { mimeType: 'application/x-subrip' },
  vtt: { mimeType: 'text/vtt' },
} satisfies Record<string, FormatFacts>;

export type Format = keyof typeof formats;
export const FORMATS: Record<Format, FormatFacts> = formats;

export const SPOKEN_FORMATS = ['mp3', 'm4a', 'm4b', 'opus', 'flac', 'wav', 'srt', 'vtt'] satisfies Format[];

export const Metadata = z.strictObject({
  title: text(500).optional(),
  artist: text(500).optional(),
  album: text(500).optional(),
  date: text(50).optional(),
  description: text(10_000).optional(),
  cover: Source.optional(),
});
export type Metadata = z.infer<typeof Metadata>;

export const Output = z.strictObject({
  format: z
    .enum(Object.keys(FORMATS) as Format[])
    .optional()
    .describe('Default mp4. mov is ProRes; hls is a ladder.'),
  name: text(200)
    .refine((name) => !/[/\\\p{Cc}]/u.test(name), 'Give a file name with no folders.')
    .optional(),
  width: Pixels.optional().describe('Width or height alone scales; both lay the picture out again.'),
  height: Pixels.optional(),
  quality: z.enum(['draft', 'standard', 'high', 'master']).optional(),
  at: Time.optional().describe('The frame that a jpg shows.'),
  metadata: Metadata.optional(),
  download: z.boolean().optional().describe('false only stores it.'),
});
export type Output = z.infer<typeof Output>;
export type Quality = NonNullable<Output['quality']>;
