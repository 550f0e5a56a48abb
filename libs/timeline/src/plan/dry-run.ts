import { z } from 'zod';
import type { Limits } from '../limits.js';
import type { SourceFile } from '../media.js';
import { roundTo } from '../rate.js';
import { mapSources } from '../schema/map-sources.js';
import type { EditRequest } from '../schema/requests.js';
import { estimatedSeconds, recordingOf, scriptsOf, toSamples, voicingCost } from '../speech/scripts.js';
import { briefOf, type Brief } from './brief.js';
import { checkRequest } from './check.js';
import { costOf } from './cost.js';
import { lengthsOf, materialOf, transitionSeconds } from './lengths.js';
import { plan } from './plan.js';
import { Sources } from './sources.js';

/** The API cannot know the workers, so the estimate is for the smallest that is worth running. */
const CORES = 2;

const known = z.number().nullable();

export const DryRun = z.object({
  duration: known,
  scenes: z.array(z.object({ start: known, duration: known, estimated: z.boolean() })),
  warnings: z.array(z.object({ code: z.string(), message: z.string() })),
  estimate: z.object({ seconds: known, costUsd: known }),
});
export type DryRun = z.infer<typeof DryRun>;

/**
 * What a request would make, and its mistakes. `files` holds the sources that have been probed, by their names
 * in the request; whatever depends on another is null. Text is timed at a usual pace.
 */
export function dryRun(job: EditRequest, files: ReadonlyMap<string, SourceFile>, limits: Limits): DryRun {
  checkRequest(job, limits);
  const scripts = scriptsOf(job, new Sources(files), limits);
  if (job.tool === 'speak' && scripts.length === 0) {
    return { duration: null, scenes: [], warnings: [], estimate: { seconds: null, costUsd: 0 } };
  }
  const spokenAt = (slowness: number) => {
    const recordings = scripts.map((script) => {
      const lengths = script.lines.map((line) => toSamples(estimatedSeconds(line) * slowness));
      return [script.id, recordingOf(script, script.id, lengths)] as const;
    });
    return new Sources(new Map([...files, ...recordings]));
  };
  const sources = spokenAt(1);
  const brief = briefOf(job, sources, limits);
  const isEstimated = (index: number) => {
    const {
      removeSilence = false,
      narration = brief.timeline.narration,
      duration,
      to,
    } = brief.timeline.scenes[index] ?? {};
    return removeSilence || job.tool === 'speak' || (narration?.text !== undefined && (duration ?? to) === undefined);
  };
  const planned = knowsAll(job.request, sources) && planAtAnyPace(job, scripts.length > 0, spokenAt, limits);
  const { scenes, duration } = planned || partialTiming(brief, sources);
  const work = [
    ...(planned ? planned.batches.flat() : []).map(costOf),
    ...scripts.flatMap(({ lines }) => lines.map(voicingCost)),
  ];
  const rounded = (time: number | null) => (time === null ? null : roundTo(time, 3));
  return {
    duration: rounded(duration),
    scenes: scenes.map((scene, index) => ({
      start: rounded(scene.start),
      duration: rounded(scene.duration),
      estimated: isEstimated(index),
    })),
    warnings: planned ? planned.warnings : [],
    estimate: { seconds: planned ? Math.ceil(work.reduce((sum, each) => sum + each, 0) / CORES) : null, costUsd: 0 },
  };
}

/** Nothing, if the request is wrong at the usual pace but would be right for a slower or a quicker voice. */
function planAtAnyPace(job: EditRequest, isSpoken: boolean, spokenAt: (slowness: number) => Sources, limits: Limits) {
  const works = (slowness: number) => {
    try {
      return Boolean(plan(job, spokenAt(slowness), limits));
    } catch {
      return false;
    }
  };
  try {
    return plan(job, spokenAt(1), limits);
  } catch (error) {
    if (isSpoken && (works(2) || works(0.8))) return undefined;
    throw error;
  }
}

export function knowsAll(part: unknown, sources: Sources): boolean {
  let all = true;
  mapSources(part, (id, { mayBeFamily }) => {
    all &&= mayBeFamily || sources.find(id) !== undefined;
    return id;
  });
  return all;
}

function partialTiming({ timeline, pathOf, withPicture }: Brief, sources: Sources) {
  const materials = timeline.scenes.map((scene, index) =>
    knowsAll([{ source: scene.source }, scene.narration], sources)
      ? materialOf(scene, pathOf(index), sources, withPicture)
      : undefined,
  );
  const isSettled = materials.every((each) => each !== undefined) && knowsAll(timeline.narration, sources);
  const settled = isSettled ? lengthsOf(timeline, materials, sources) : [];
  let clock: number | null = 0;
  const scenes = timeline.scenes.map((scene, index) => {
    const { from = 0, to, speed = 1 } = scene;
    const material = materials[index];
    const alone = material && !timeline.narration ? lengthsOf(timeline, [material], sources)[0] : material?.own;
    const spoken = scene.narration?.text
      ? sources.narration(scene.narration, `${pathOf(index)}.narration`).duration
      : null;
    const length = settled[index] ?? alone ?? scene.duration ?? (to === undefined ? spoken : (to - from) / speed);
    const start = clock === null ? null : roundTo(clock - (index > 0 ? transitionSeconds(scene) : 0), 3);
    clock = start === null || length === null ? null : roundTo(start + length, 3);
    return { start, duration: length === null ? null : roundTo(length, 3) };
  });
  return { scenes, duration: clock };
}
