import { useEffect, useState } from 'preact/hooks';
import type { Output } from '../../../api/src/admin/wire.js';

const BARS = 160;
/** A browser decodes a file whole, into about 23 MB a minute. Longer sound plays without a waveform. */
const MAX_SECONDS = 20 * 60;
const MAX_BYTES = 100e6;

type Props = { output: Output; url: string; played: number; onSeek: (share: number) => void };

export function Waveform({ output: { duration = Infinity, size }, url, played, onSeek }: Props) {
  const [levels, setLevels] = useState<number[]>(Array(BARS).fill(0));
  const fits = duration <= MAX_SECONDS && size <= MAX_BYTES;

  useEffect(() => {
    const gone = new AbortController();
    // The player beside it says so if the file cannot be read.
    if (fits) readLevels(url, gone.signal).then(setLevels, () => {});
    return () => gone.abort();
  }, [url]);

  if (!fits) return null;
  const bars = levels.map((level, index) => `M${index + 0.5} ${49 - level * 49}V${51 + level * 49}`);
  return (
    <svg
      viewBox={`0 0 ${BARS} 100`}
      preserveAspectRatio="none"
      role="img"
      aria-label="Waveform"
      onClick={({ clientX, currentTarget }) => {
        const { left, width } = currentTarget.getBoundingClientRect();
        onSeek((clientX - left) / width);
      }}
    >
      <path d={bars.join('')} />
      <path class="played" d={bars.slice(0, Math.round(played * BARS)).join('')} />
    </svg>
  );
}

/** The RMS of each bar's stretch of sound, as a share of the loudest. */
async function readLevels(url: string, signal: AbortSignal): Promise<number[]> {
  const bytes = await (await fetch(url, { signal })).arrayBuffer();
  const sound = await new OfflineAudioContext(1, 1, 8000).decodeAudioData(bytes);
  const energies = new Float64Array(BARS);
  for (let channel = 0; channel < sound.numberOfChannels; channel++) {
    sound
      .getChannelData(channel)
      .forEach((sample, at) => (energies[Math.floor((at * BARS) / sound.length)]! += sample ** 2));
  }
  const loudest = Math.max(...energies) || 1;
  return Array.from(energies, (energy) => Math.sqrt(energy / loudest));
}
