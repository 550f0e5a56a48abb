export { LEAST, MOST, type Limits } from './limits.js';
export { keyframeBefore, WARNINGS } from './media.js';
export type * from './media.js';
export { checkRequest } from './plan/check.js';
export { perSecond, roundTo, toClock, toFrames, toRate, toSeconds } from './rate.js';
export { mapSources, sourcesOf, type SourceUse } from './schema/map-sources.js';
export { FORMATS, Output, SPOKEN_FORMATS } from './schema/output.js';
export type { Format, Metadata, PictureCodec, Quality, SoundCodec } from './schema/output.js';
export { formatPath, parseArguments } from './schema/parse.js';
export { isEdit, JobRequest, type EditRequest } from './schema/requests.js';
export { InspectRequest, RenderRequest, TranscodeRequest } from './schema/requests.js';
export { GenerateRequest, SpeakRequest, TranscribeRequest } from './schema/requests.js';
export { ASSET_COLUMN, columnsIn, fill, Variants, type Row } from './schema/variants.js';
export { Timeline, type TransitionType } from './schema/timeline.js';
export { encodingFault } from './text.js';
export type * from './work.js';
export { combined, picturesIn } from './plan/batches.js';
export { viewAt } from './plan/camera.js';
export { costOf, FRAMES_ENCODED_OF_A_HOLD, isHold } from './plan/cost.js';
export { dryRun, DryRun, knowsAll } from './plan/dry-run.js';
export type { Chapter, PlannedOutput, PlanOptions } from './plan/plan.js';
export type { Track } from './plan/tracks.js';
export { plan, silenceSearches, type Plan } from './plan/plan.js';
export { Sources } from './plan/sources.js';
export { planInspection, type Inspection } from './plan/inspection.js';
export { sourceWarnings, summarize, textDoesNotFit } from './plan/warnings.js';
export { rowsOfCsv } from './plan/csv.js';
export { rowsOf, variantsOf } from './plan/rows.js';
export { refuse, refuseOverLimit } from './plan/refuse.js';
export { wordsOf } from './plan/words.js';
export type { Chunk, Word } from './speech/chunks.js';
export {
  recordingOf,
  scriptsOf,
  SPEECH_RATE,
  toSamples,
  voicedSound,
  voicingCost,
  type Script,
} from './speech/scripts.js';
export { transcriptsOf } from './speech/transcripts.js';
