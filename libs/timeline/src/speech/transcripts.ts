import type { Limits } from '../limits.js';
import { briefOf } from '../plan/brief.js';
import { heardIn } from '../plan/lengths.js';
import { refuse } from '../plan/refuse.js';
import type { Sources } from '../plan/sources.js';
import type { EditRequest } from '../schema/requests.js';
import { chunksOf, type Chunk } from './chunks.js';

/** All that a request needs transcribed. Its sources must be known. */
export function transcriptsOf(job: EditRequest, sources: Sources, limits: Limits): Chunk[] {
  if (job.tool === 'transcribe') sources.sound(job.request.source, 'source');
  else if (job.tool !== 'render') return [];
  const { timeline, pathOf } = briefOf(job, sources, limits);
  const { captions, scenes } = timeline;
  if (captions?.from !== 'speech') return [];
  const ofNarration = (source: string | undefined, path: string) => {
    if (source === undefined) return [];
    const { duration } = sources.sound(source, `${path}.source`);
    return chunksOf(sources.get(source, path, 'audio', 'video'), { from: 0, to: duration }, captions.language);
  };
  const chunks = scenes.flatMap((scene, index) => {
    const heard = heardIn(scene, pathOf(index), sources);
    return [
      ...(heard ? chunksOf(heard.file, heard.range, captions.language) : []),
      ...ofNarration(scene.narration?.source, `${pathOf(index)}.narration`),
    ];
  });
  chunks.push(...ofNarration(timeline.narration?.source, 'narration'));
  if (chunks.length === 0 && !timeline.narration && !scenes.some((scene) => scene.narration ?? scene.subtitles)) {
    refuse('captions.from is "speech", but no scene has sound or narration. Give a voice-over as narration.');
  }
  return chunks;
}
