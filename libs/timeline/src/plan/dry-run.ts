import { z } from 'zod';
import type { Limits, SourceFile } from '../media.js';
import { roundTo } from '../rate.js';
import { mapSources } from '../schema/map-sources.js';
import type { EditRequest } from '../schema/requests.js';
import { checkRequest } from './check.js';
import { costOf } from './cost.js';
import { briefOf, type Brief } from './edit.js';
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
 * in the request; whatever depends on another is null.
 */
export function dryRun(job: EditRequest, files: ReadonlyMap<string, SourceFile>, limits: Limits): DryRun {
  checkRequest(job, limits);
  const sources = new Sources(files);
  const brief = briefOf(job, sources, limits);
  const isEstimated = (index: number) => brief.timeline.scenes[index]?.removeSilence === true;
  if (!knowsAll(job.request, sources)) {
    const { scenes, duration } = partialTiming(brief, sources);
    return {
      duration,
      scenes: scenes.map((scene, index) => ({ ...scene, estimated: isEstimated(index) })),
      warnings: [],
      estimate: { seconds: null, costUsd: 0 },
    };
  }
  const { duration, scenes, warnings, batches } = plan(job, sources, limits);
  const work = batches.flat().reduce((sum, each) => sum + costOf(each), 0);
  return {
    duration: roundTo(duration, 3),
    scenes: scenes.map((scene, index) => ({
      start: roundTo(scene.start, 3),
      duration: roundTo(scene.duration, 3),
      estimated: isEstimated(index),
    })),
    warnings,
    estimate: { seconds: Math.ceil(work / CORES), costUsd: 0 },
  };
}

function knowsAll(part: unknown, sources: Sources): boolean {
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
    const length = settled[index] ?? alone ?? scene.duration ?? (to === undefined ? null : (to - from) / speed);
    const start = clock === null ? null : roundTo(clock - (index > 0 ? transitionSeconds(scene) : 0), 3);
    clock = start === null || length === null ? null : roundTo(start + length, 3);
    return { start, duration: length === null ? null : roundTo(length, 3) };
  });
  return { scenes, duration: clock };
}
