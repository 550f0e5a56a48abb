export type { Adapter, Handle, Status } from './adapters/adapter.js';
export { detailOf, Refused, Throttled, Unanswered } from './http.js';
export type { Model, Order } from './models/model.js';
export { Models } from './models/models.js';
export { costOf, KINDS, totalOf, type Listing } from './price.js';
export { ProvidersModule } from './providers.module.js';
export { Needs, voiceWarnings, wantsTranscript, type Need, type Utterance } from './speech/needs.js';
export { Voices } from './speech/voices.js';
