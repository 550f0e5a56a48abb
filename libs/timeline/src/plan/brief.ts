import { MOST, type Limits } from '../limits.js';
import type { Size, SourceFile } from '../media.js';
import { FORMATS, type Output } from '../schema/output.js';
import type { EditRequest } from '../schema/requests.js';
import type { Scene, Timeline } from '../schema/timeline.js';
import { checkListening } from './listening.js';
import { formatOf, spokenOutputs } from './outputs.js';
import type { Sources } from './sources.js';

/** Any request as a timeline. */
export type Brief = {
  timeline: Timeline;
  outputs: Output[];
  stem: string;
  withPicture: boolean;
  pathOf: (scene: number) => string;
};

export function briefOf({ tool, request }: EditRequest, sources: Sources, limits: Limits): Brief {
  const outputs: Output[] =
    tool === 'transcribe' ? [{ format: 'vtt' }] : tool === 'speak' ? spokenOutputs(request) : (request.outputs ?? [{}]);
  const withPicture = outputs.some((output) => FORMATS[formatOf(output)].picture);
  if (tool === 'render') {
    checkListening(request.timeline, sources);
    return { timeline: request.timeline, outputs, withPicture, stem: 'render', pathOf: (index) => `scenes[${index}]` };
  }
  const file = sources.find(request.source ?? '');
  const stem = file?.name.replace(/^.*[/\\]|\.\w{1,8}$|\p{Cc}/gu, '') || (tool === 'speak' ? 'speech' : 'output');
  const brief = { outputs, withPicture, stem, pathOf: () => '' };
  if (tool === 'speak') {
    const timeline = { scenes: chaptersOf(sources.find('narration')), narration: {}, loudness: request.loudness };
    return { ...brief, timeline };
  }
  if (tool === 'transcribe') {
    const { source, language } = request;
    return { ...brief, timeline: { scenes: [{ source }], captions: { from: 'speech', language } } };
  }
  const { source, from, to, loudness } = request;
  const size = file?.media.kind === 'still' ? withinLimits(file.media.picture, limits) : undefined;
  return { ...brief, timeline: { ...size, scenes: [{ source, from, to }], loudness } };
}

/** A photo may be larger than any output can be. */
function withinLimits({ width, height }: Size, { videoPixels }: Limits): Size {
  const scale = Math.min(1, Math.sqrt(videoPixels / (width * height)), MOST.sidePixels / Math.max(width, height));
  return { width: width * scale, height: height * scale };
}

/** A scene for each chapter of a recording, which plays on through all of them. */
function chaptersOf(recording: SourceFile | undefined): Scene[] {
  if (recording?.media.kind !== 'audio') return [];
  const { lines = [], duration } = recording.media;
  const openings = lines.filter(({ chapter }, index) => chapter !== undefined || index === 0);
  return openings.map(({ chapter, start }, index) => ({
    chapter,
    duration: (openings[index + 1]?.start ?? duration) - start,
  }));
}
