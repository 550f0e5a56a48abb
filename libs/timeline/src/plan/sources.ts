import { MOST } from '../limits.js';
import type { Media, Range, SourceFile } from '../media.js';
import type { Narration } from '../schema/timeline.js';
import type { Chunk, Word } from '../speech/chunks.js';
import { encodingFault } from '../text.js';
import type { SilenceSearch } from '../work.js';
import { refuse, refuseOverLimit } from './refuse.js';

const KIND_NAMES: Record<Media['kind'], string> = {
  video: 'video',
  audio: 'sound',
  still: 'a still',
  subtitles: 'subtitles',
  font: 'a font',
  text: 'plain text',
};

/** What the planner knows of a request's sources. */
export class Sources {
  constructor(
    private readonly files: ReadonlyMap<string, SourceFile>,
    /** The answer to a search, or nothing when it has not been run. */
    readonly silences: (search: SilenceSearch) => Range[] | undefined = () => undefined,
    /** What was heard in a chunk, which is nothing until it has been transcribed. */
    readonly words: (chunk: Chunk) => Word[] = () => [],
  ) {}

  all(): Iterable<SourceFile> {
    return this.files.values();
  }

  find(id: string): SourceFile | undefined {
    return this.files.get(id);
  }

  /** The source at `path`, which must be of one of these kinds. */
  get<Kind extends Media['kind']>(id: string, path: string, ...kinds: Kind[]): SourceFile<Kind> {
    const file = this.files.get(id) ?? refuse(`${path} names ${id}, which does not exist.`);
    if ((kinds as string[]).includes(file.media.kind)) return file as unknown as SourceFile<Kind>;
    const wanted = kinds.map((kind) => KIND_NAMES[kind]).join(' or ');
    return refuse(`${path} must be ${wanted}, but ${file.name} is ${KIND_NAMES[file.media.kind]}.`);
  }

  /** A source that is used for its sound alone. */
  sound(id: string, path: string): Audible {
    const { name, sha256, media } = this.get(id, path, 'audio', 'video');
    if (!media.sound) refuse(`${path} must have sound, but ${name} has none.`);
    return { name, sha256, duration: media.sound.duration };
  }

  /** A voice-over: its own recording, or the one that was made of its text and is filed under its path. */
  narration({ source }: Narration, path: string): Audible {
    return this.sound(source ?? path, `${path}.source`);
  }

  /** The content of a script or a CSV. */
  text(id: string, path: string): string {
    const { name, media } = this.get(id, path, 'text');
    if (media.text === undefined) {
      refuseOverLimit(
        `${path} is ${name}, which is over the limit of ${MOST.textBytes} bytes of text. Send it in parts.`,
      );
    }
    const fault = encodingFault(media.text);
    if (fault) refuse(`${path} is ${name}, and ${fault}`);
    return media.text;
  }
}

export type Audible = { name: string; sha256: string; duration: number };
