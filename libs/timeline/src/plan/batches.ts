import { toSeconds } from '../rate.js';
import type { Fitted, Overlay, Segment, Work } from '../work.js';
import { costOf } from './cost.js';

/** Each segment has an encoder, whose memory follows its size. */
const MOST_PIXELS = 3 * 1920 * 1080;
const MOST_SEGMENTS = 4;
const MOST_OVERLAYS = 12;
/** In CPU seconds, as is the next. Larger batches would leave cores idle at the end of a job. */
const MOST_COST = 8;
/** Starting a process is a good part of a batch this small. */
const TINY_COST = 0.7;
/** The scene that comes in may be decoded before the one that leaves, and its frames then wait in memory. */
const LONGEST_TRANSITION_SECONDS = 1.5;

const shotsOf = ({ transition, shot }: Segment) => (transition ? [transition.from, shot] : [shot]);
const overlaysOf = (segment: Segment): Overlay[] => [...shotsOf(segment), segment].flatMap(({ overlays }) => overlays);

export function picturesIn(segment: Segment): Fitted[] {
  return [
    ...shotsOf(segment).flatMap(({ picture }) => picture ?? []),
    ...overlaysOf(segment).flatMap(({ content }) => (content.type === 'picture' ? content.picture : [])),
  ];
}

/**
 * Puts neighbouring batches of segments together where one process is quicker than two. A transition and the frames
 * on each side of it then decode their GOP, or enlarge their still, once. Each segment is still a file of its own.
 */
export function combined<Each extends Work>(batches: Each[][]): Each[][] {
  const result: Each[][] = [];
  for (const batch of batches) {
    const last = result.at(-1);
    if (last && goTogether(last, batch)) last.push(...batch);
    else result.push([...batch]);
  }
  return result;
}

function goTogether(before: Work[], after: Work[]): boolean {
  const all = [...before, ...after];
  if (!all.every(canShare)) return false;
  const sum = (measure: (segment: Segment) => number) => all.reduce((total, each) => total + measure(each), 0);
  const [last, next] = [all[before.length - 1]!, all[before.length]!];
  return (
    all.length <= MOST_SEGMENTS &&
    sum(({ width, height }) => width * height) <= MOST_PIXELS &&
    sum((segment) => overlaysOf(segment).length) <= MOST_OVERLAYS &&
    sum(costOf) <= MOST_COST &&
    (continues(last, next) || all.every((segment) => costOf(segment) <= TINY_COST))
  );
}

function canShare(work: Work): work is Segment {
  if (work.kind !== 'segment' || work.encoding.pick !== undefined) return false;
  const isPlayed = ({ content }: Overlay) => content.type === 'picture' && content.picture.reads.length > 0;
  const isLong = work.transition && toSeconds(work.frames, work.rate) > LONGEST_TRANSITION_SECONDS;
  return !isLong && !overlaysOf(work).some(isPlayed);
}

/** Whether a transition begins or ends between two segments that show the same source in motion. */
function continues(last: Segment, next: Segment): boolean {
  const { picture } = last.shot;
  const moves = picture !== undefined && (picture.camera !== undefined || picture.reads.length > 0);
  return moves && Boolean(last.transition ?? next.transition) && picture.source === shotsOf(next)[0]?.picture?.source;
}
