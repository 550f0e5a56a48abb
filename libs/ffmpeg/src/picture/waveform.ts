import type { Box } from '@renderhall/timeline';
import type { Pad } from '../graph.js';
import { numbered, type Canvas } from './canvas.js';

const MOST_BARS = 56;

/** Bars that rise and fall with the sound, over a thin line where it is silent. */
export function drawWaveform(
  sound: Pad,
  { place, color }: { place: Box; color: string },
  frames: number,
  { graph, rate }: Canvas,
): Pad {
  const { width, height } = place;
  const bars = Math.max(1, Math.min(MOST_BARS, Math.floor(width / 6)));
  const fps = `${rate.num}/${rate.den}`;
  const line = Math.max(2, Math.round(height / 60));
  const filters = [
    'aformat=channel_layouts=mono',
    // Speech sits far below full scale. This lifts it to fill the box, and rounds loud music off.
    'volume=2,asoftclip=tanh',
    'apad=pad_dur=2',
    `showwaves=s=${bars}x${height}:r=${fps}:mode=cline:draw=full:colors=${color}`,
    `fps=${fps}:start_time=0`,
    `trim=end_frame=${frames}`,
    `drawbox=0:${Math.round((height - line) / 2)}:iw:${line}:c=${color}:t=fill:replace=1`,
    // Each bar is five columns wide, two of them cleared, and is then stretched to its place.
    `scale=${bars * 5}:${height}:flags=neighbor`,
    'format=rgba',
    `drawgrid=x=-1:y=-${height}:w=5:h=${height * 3}:t=2:c=${color.slice(0, 7)}00:replace=1`,
    `scale=${width}:${height}:flags=area`,
    numbered(rate),
  ];
  return graph.chain(sound, filters, 'video');
}
