import { join } from 'node:path';
import { roundTo, type Mix, type Soundtrack, type Warning } from '@renderhall/timeline';
import { damageWarning } from '../faults.js';
import { Graph } from '../graph.js';
import type { OpenSources } from '../input.js';
import type { Workspace } from '../run.js';
import { untouchedSource } from './copy.js';
import { isLossy } from './encoders.js';
import { corrected, filtersOf, gainOf, type Gain } from './gain.js';
import { measure, type Levels } from './levels.js';
import { prepareMixdown, type Mixdown } from './mixdown.js';
import { recordTakes, type Take } from './takes.js';

export type Mastered = { path: string; loudness?: number; isSilent: boolean; warnings: Warning[] };

const SILENT_PEAK_DB = -60;
const FIRST_CEILING_DB = -1.6;
/** Lossy codecs overshoot. */
const LOSSY_ROOM_DB = 0.5;

/**
 * Encodes one mix in several ways. With a target loudness, each encoded file is measured, and made again with
 * other settings until it is on target, since limiters and lossy codecs both move it.
 */
export async function masterSoundtracks(
  soundtracks: Soundtrack[],
  sources: OpenSources,
  workspace: Workspace,
  onProgress: (share: number) => void = () => {},
): Promise<Mastered[]> {
  const [first] = soundtracks;
  if (!first) return [];
  const { mix, loudness: target } = first;
  const mixdown = await prepareMixdown(mix, sources, workspace, (share) => onProgress(share * 0.2));
  const rehearsed = target === undefined ? undefined : await rehearse(mixdown, mix, target, workspace);
  const takes = soundtracks.map((soundtrack, index): Take => {
    const room = isLossy(soundtrack.encoding.codec) ? LOSSY_ROOM_DB : 0;
    const settings = rehearsed
      ? { ...rehearsed, ceiling: rehearsed.ceiling - room }
      : gainOf(0, room > 0 ? -1 : losslessCeiling(mix));
    const path = join(workspace.dir, `soundtrack${index}`);
    return { soundtrack, settings, path, copyOf: untouchedSource(soundtrack, sources) };
  });

  const damaged = new Set(mixdown.damaged);
  const levels = new Map<string, Levels>();
  for (let pending = takes; pending.length > 0;) {
    const recorded = await recordTakes(pending, mixdown, workspace, (seconds) =>
      onProgress(0.2 + (0.8 * seconds * mix.sampleRate) / mix.length),
    );
    for (const name of recorded.damaged) damaged.add(name);
    pending = pending.flatMap((take, index): Take[] => {
      const measured = recorded.levels[index]!;
      levels.set(take.path, measured);
      // A copy would carry the damage on, where an encode puts silence.
      if (take.copyOf) return damaged.size > 0 ? [{ ...take, copyOf: undefined }] : [];
      const settings = rehearsed && target !== undefined && corrected(take.settings, measured, target);
      return settings ? [{ ...take, settings }] : [];
    });
  }
  return takes.map(({ path }) => resultOf(path, levels.get(path), target, [...damaged]));
}

/** One source at its own level passes through sample for sample, even if it touches full scale. */
function losslessCeiling({ clips }: Mix): number {
  return clips.length === 1 && clips.every(({ volume }) => volume <= 1) ? 0 : -0.3;
}

/** Finds the gain without encoding, which is most of what a pass costs. Silence gets none. */
async function rehearse(mixdown: Mixdown, mix: Mix, target: number, workspace: Workspace): Promise<Gain | undefined> {
  const levelsWith = (settings?: Gain) => {
    const graph = new Graph();
    const sound = graph.chain(mixdown.addTo(graph), settings ? filtersOf(settings, mix.sampleRate) : []);
    return measure(graph, sound, settings ? 'true' : 'sample', workspace);
  };
  const { loudness, peak } = await levelsWith();
  if (loudness === undefined) return undefined;
  let settings = gainOf(target - loudness, FIRST_CEILING_DB);
  // Shaving a few decibels off the peaks hardly moves the loudness.
  if (peak + settings.gain - settings.ceiling < 3) return settings;
  for (;;) {
    const next = corrected(settings, await levelsWith(settings), target);
    if (!next) return { ...settings, corrections: Math.floor(settings.corrections / 2) };
    settings = next;
  }
}

function resultOf(path: string, levels: Levels | undefined, target: number | undefined, damaged: string[]): Mastered {
  const loudness = levels?.loudness;
  const isMissed = target !== undefined && loudness !== undefined && roundTo(Math.abs(target - loudness), 1) > 0.5;
  const message = `The sound reaches ${loudness} LUFS, not ${target}: any louder, its peaks would pass -1 dBTP. Choose a lower loudness.`;
  const warnings = damaged.map((name) => damageWarning(name, 'sound'));
  if (isMissed) warnings.push({ code: 'LOUDNESS_MISSED', message });
  return { path, loudness, isSilent: (levels?.peak ?? -Infinity) < SILENT_PEAK_DB, warnings };
}
