import { formatBytes, formatSeconds } from '../shared/format.js';
import { announce, isRefusal, readStatus, Refusal, type Link } from './link.js';
import { send } from './send.js';

const RETRY_MS = 3000;
const POLL_MS = 500;

export type Phase =
  'loading' | 'choosing' | 'resuming' | 'sending' | 'waiting' | 'checking' | 'done' | 'failed' | 'expired';
export type Standing = {
  phase: Phase;
  file?: { name: string; size: number; bytes: number; pace?: string };
  problem?: string;
};

/** Takes one upload from a picked file to a ready asset, and says how it stands at each turn. */
export class Transfer {
  private file: Standing['file'];

  constructor(
    private readonly link: Link,
    private readonly show: (standing: Standing) => void,
  ) {}

  async upload(file: File): Promise<void> {
    const showSent = (bytes: number, pace?: string) => {
      this.file = { name: file.name, size: file.size, bytes };
      this.show({ phase: 'sending', file: { ...this.file, pace } });
    };
    showSent(0);
    const release = holdPage();
    const problem = await this.persist(async () => {
      // An earlier try may have sent the last byte and missed the answer.
      if ((await readStatus(this.link)).state !== 'uploading') return;
      await announce(this.link, file);
      const pace = paceMeter(file.size);
      await send(this.link, file, (bytes) => showSent(bytes, pace(bytes)));
    }).catch((error: Error) => (error instanceof Refusal ? error.message : `${file.name} could not be read.`));
    release();
    await this.refresh(problem ?? undefined);
  }

  /** The server is the only memory, so a reload, or another device, sees the same. */
  async refresh(problem?: string): Promise<void> {
    const status = await this.persist(() => readStatus(this.link)).catch(() => undefined);
    if (!status) return this.show({ phase: 'expired' });
    const { state, name = 'File', size, receivedBytes: bytes, error } = status;
    const file = (this.file = size && bytes > 0 ? { name, size, bytes } : undefined);
    if (state === 'uploading') return this.show({ phase: file ? 'resuming' : 'choosing', file, problem });
    if (state !== 'probing')
      return this.show({ phase: state === 'ready' ? 'done' : 'failed', file, problem: error?.message });
    this.show({ phase: 'checking', file });
    setTimeout(() => void this.refresh(), POLL_MS);
  }

  /** Tries for as long as the trouble may be the connection's. A DOMException is the file's: it moved or changed. */
  private async persist<Result>(attempt: () => Promise<Result>): Promise<Result> {
    for (;;) {
      try {
        return await attempt();
      } catch (error) {
        if (error instanceof DOMException || (error instanceof Refusal && isRefusal(error.status))) throw error;
        this.show({ phase: 'waiting', file: this.file });
        await new Promise((resolve) => {
          setTimeout(resolve, RETRY_MS);
          window.ononline = resolve;
        });
      }
    }
  }
}

/** Words the speed and the time left, from the first reading that it is given. */
function paceMeter(size: number): (bytes: number) => string {
  let first: { bytes: number; at: number } | undefined;
  return (bytes) => {
    first ??= { bytes, at: performance.now() };
    const seconds = (performance.now() - first.at) / 1000;
    if (seconds < 1 || bytes <= first.bytes) return '';
    const speed = (bytes - first.bytes) / seconds;
    return `${formatBytes(speed)}/s · ${formatSeconds(Math.ceil((size - bytes) / speed))} left`;
  };
}

/** Asks before the page is left, and keeps a phone from sleeping, which would stop the upload. */
function holdPage(): () => void {
  window.onbeforeunload = (event) => event.preventDefault();
  const lock = navigator.wakeLock?.request('screen').catch(() => undefined);
  return () => {
    window.onbeforeunload = null;
    void lock?.then((held) => held?.release());
  };
}
