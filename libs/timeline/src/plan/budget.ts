import { MOST } from '../limits.js';
import { refuseOverLimit } from './refuse.js';

const IN_PARTS = 'Render it in parts.';
const COUNTED = {
  loops: ['loops of video layers', 'Give them a duration or a longer source.'],
  segments: ['segments for its outputs', 'Ask for fewer outputs, or render it in parts.'],
  overlays: ['layers and captions, counted in each segment of each output', IN_PARTS],
  clips: ['clips of sound, counted at each cut and long loop', IN_PARTS],
  mixedHours: ['hours of sound mixed', 'Give each of its audio a duration.'],
  cues: ['captions', IN_PARTS],
  captionCharacters: ['characters of captions', IN_PARTS],
} satisfies Partial<Record<keyof typeof MOST, [what: string, fix: string]>>;

/** Counts what a plan is made of as it is made. Loops, outputs and lengths multiply, so a short request can ask for millions. */
export class Budget {
  private readonly spent = new Map<string, number>();

  spend(kind: keyof typeof COUNTED, count: number): void {
    const total = (this.spent.get(kind) ?? 0) + count;
    this.spent.set(kind, total);
    const [what, fix] = COUNTED[kind];
    if (total > MOST[kind]) refuseOverLimit(`The timeline is over the limit of ${MOST[kind]} ${what}. ${fix}`);
  }
}
