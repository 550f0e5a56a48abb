import { join } from 'node:path';
import { AppError } from '@renderhall/errors';
import { roundTo, type Soundtrack, type Warning } from '@renderhall/timeline';
import { ffmpeg } from '../ffmpeg.js';
import { Graph } from '../graph.js';
import { ownInput, type OpenSources } from '../input.js';
import type { Workspace } from '../run.js';
import { isLossy, soundArguments } from './encoders.js';
import { measure, type Levels } from './levels.js';
import { prepareMixdown } from './mixdown.js';

export type Mastered = { path: string; loudness?: number; isSilent: boolean; warnings: Warning[] };

// The meter rounds to a tenth, so both limits are a tenth inside what is promised.
const TOLERANCE_LU = 0.4;
const PEAK_LIMIT_DB = -1.1;
const MOST_PASSES = 8;
const SILENT_PEAK_DB = -60;

/** One encoding's settings, in dB, and what its last pass measured. */
type Take = { soundtrack: Soundtrack; path: string; gain: number; ceiling: number; levels?: Levels; yield: number };

/**
 * Encodes one mix in several ways. With a target loudness, each encoded file is measured, and made again with
 * another gain or ceiling until it is on target, since limiters and lossy codecs both move it.
 */
export async function masterSoundtracks(
  soundtracks: Soundtrack[],
  sources: OpenSources,
  workspace: Workspace,
  onProgress: (share: number) => void = () => {},
): Promise<Mastered[]> {
  const [first] = soundtracks;
  if (!first) return [];
  const { mix } = first;
  const between = (from: number, to: number) => ({
    onProgress: (seconds: number) => onProgress(from + ((to - from) * seconds * mix.sampleRate) / mix.length),
  });
  const mixdown = await prepareMixdown(mix, sources, workspace, (share) => onProgress(share * 0.2));
  const plain = new Graph();
  const before =
    first.loudness === undefined
      ? undefined
      : await measure(plain, mixdown(plain), 'sample', workspace, between(0, 0.2));
  const target = before?.loudness === undefined ? undefined : first.loudness;

  const takes = soundtracks.map((soundtrack, index): Take => {
    const lossy = isLossy(soundtrack.encoding.codec);
    const path = join(workspace.dir, `soundtrack${index}`);
    if (target === undefined) return { soundtrack, path, gain: 0, ceiling: lossy ? -1 : 0, yield: 1 };
    return { soundtrack, path, gain: target - (before?.loudness ?? target), ceiling: lossy ? -2 : -1.5, yield: 1 };
  });

  let pending = takes;
  for (let pass = 1; pending.length > 0; pass += 1) {
    const graph = new Graph();
    const outputs = pending.flatMap(({ soundtrack, path, gain, ceiling }) => {
      const limit = `alimiter=limit=${Math.max(0.0625, 10 ** (ceiling / 20)).toFixed(5)}:level=false:latency=true:attack=5:release=50`;
      const limited = graph.chain(mixdown(graph), [
        gain !== 0 && `volume=${gain.toFixed(2)}dB`,
        limit,
        'asetpts=N/SR/TB',
      ]);
      return [...graph.map(limited), '-map_metadata', '-1', '-map_chapters', '-1', ...soundArguments(soundtrack), path];
    });
    await ffmpeg(graph, outputs, workspace, between(0.2, 0.85));
    const again = [];
    for (const take of pending) {
      const reading = new Graph();
      const sound = { label: `${reading.input(ownInput(take.path))}:a`, type: 'audio' } as const;
      const levels = await measure(
        reading,
        sound,
        target === undefined ? 'sample' : 'true',
        workspace,
        between(0.85, 1),
      );
      if (adjust(take, levels, target, MOST_PASSES - pass)) again.push(take);
    }
    pending = again;
  }
  return takes.map((take) => resultOf(take, target));
}

/** Records a pass, and says whether another is needed. The last passes give up loudness to hold the peak. */
function adjust(take: Take, levels: Levels, target: number | undefined, passesLeft: number): boolean {
  const last = take.levels?.loudness;
  take.levels = levels;
  if (target === undefined || levels.loudness === undefined) return false;
  const short = passesLeft > 2 ? target - levels.loudness : 0;
  const over = levels.peak - PEAK_LIMIT_DB;
  if (over <= 0 && Math.abs(short) <= TOLERANCE_LU) return false;
  if (passesLeft === 0)
    throw new AppError('CHECK_FAILED', `The sound’s true peak stays at ${levels.peak} dBTP, above -1.`);
  // Once the limiter is working, a decibel of gain gives less than a decibel of loudness.
  if (last !== undefined && Math.abs(target - last) > TOLERANCE_LU) {
    take.yield = Math.min(1, Math.max(0.2, (take.yield * (levels.loudness - last)) / (target - last)));
  }
  take.gain += passesLeft > 2 ? short / take.yield : -over;
  if (over > 0) take.ceiling -= over + 0.2;
  return true;
}

function resultOf({ path, levels }: Take, target: number | undefined): Mastered {
  const loudness = levels?.loudness;
  const isMissed = target !== undefined && loudness !== undefined && roundTo(Math.abs(target - loudness), 1) > 0.5;
  const message = `The sound reaches ${loudness} LUFS, not ${target}: any louder, its peaks would pass -1 dBTP. Choose a lower loudness.`;
  return {
    path,
    loudness,
    isSilent: (levels?.peak ?? -Infinity) < SILENT_PEAK_DB,
    warnings: isMissed ? [{ code: 'LOUDNESS_MISSED', message }] : [],
  };
}
