import type { Quality, SoundCodec, Soundtrack } from '@renderhall/timeline';

/** Kilobits a second for stereo. Mono gets two thirds. */
const KBPS: Record<'aac' | 'mp3' | 'opus', Record<Quality, number>> = {
  aac: { draft: 96, standard: 160, high: 240, master: 320 },
  mp3: { draft: 96, standard: 192, high: 256, master: 320 },
  opus: { draft: 64, standard: 128, high: 192, master: 256 },
};

/** Version 2.3 of its tags is the newest that Windows and many car stereos read. */
export const IN_MP3 = ['-id3v2_version', '3', '-f', 'mp3'];

export const isLossy = (codec: SoundCodec): codec is keyof typeof KBPS => codec in KBPS;

export function kbpsOf({ encoding: { codec, quality }, mix }: Soundtrack): number {
  return isLossy(codec) ? Math.round((KBPS[codec][quality] * (mix.channels === 1 ? 2 / 3 : 1)) / 16) * 16 : 0;
}

/** LAME turns its input down at lower bit rates, by this many decibels. */
export function lossOf(soundtrack: Soundtrack): number {
  const kbps = kbpsOf(soundtrack);
  return soundtrack.encoding.codec !== 'mp3' || kbps > 192 ? 0 : kbps > 160 ? 0.26 : 0.45;
}

/** The encoder and the container that a soundtrack is kept in, which records how much of its start is run-in. */
export function soundArguments(soundtrack: Soundtrack): string[] {
  const { codec, quality } = soundtrack.encoding;
  const rate = ['-b:a', `${kbpsOf(soundtrack)}k`];
  const isDeep = quality === 'high' || quality === 'master';
  return {
    // Noise substitution and temporal shaping overshoot, by enough to break a true peak limit.
    aac: ['-c:a', 'aac', ...rate, '-aac_coder', 'fast', '-aac_pns', '0', '-aac_tns', '0', '-f', 'mp4'],
    mp3: ['-c:a', 'libmp3lame', ...rate, ...IN_MP3],
    opus: ['-c:a', 'libopus', ...rate, '-ar', '48000', '-f', 'ogg'],
    flac: ['-c:a', 'flac', '-sample_fmt', isDeep ? 's32' : 's16', '-f', 'flac'],
    pcm: ['-c:a', isDeep ? 'pcm_s24le' : 'pcm_s16le', '-rf64', 'auto', '-f', 'wav'],
  }[codec];
}
