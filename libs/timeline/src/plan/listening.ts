import { MOST } from '../limits.js';
import type { Scene, Timeline } from '../schema/timeline.js';
import { refuseOverLimit } from './refuse.js';
import type { Sources } from './sources.js';

/** Searching for silence and transcribing come before the output's length is known, so they have a limit of their own. */
export function checkListening({ scenes, narration, captions }: Timeline, sources: Sources): void {
  const isTranscribed = captions?.from === 'speech';
  const lengthOf = (source = '') => {
    const media = sources.find(source)?.media;
    return media && 'duration' in media ? media.duration : 0;
  };
  const heardOf = ({ source, from = 0, to = Infinity, duration = Infinity, speed = 1, removeSilence }: Scene) => {
    const rest = Math.max(0, Math.min(to, lengthOf(source)) - from);
    return removeSilence ? rest : isTranscribed ? Math.min(rest, duration * speed) : 0;
  };
  const voiceOvers = isTranscribed ? [narration, ...scenes.map((scene) => scene.narration)] : [];
  const lengths = [...scenes.map(heardOf), ...voiceOvers.map((each) => lengthOf(each?.source))];
  const hours = Math.ceil(lengths.reduce((sum, length) => sum + length, 0) / 3600);
  if (hours <= MOST.listenedHours) return;
  refuseOverLimit(
    `scenes has ${hours} hours of sound to search for silence or speech, and the limit is ${MOST.listenedHours}. Give each a to.`,
  );
}
