import { paceMeter } from './figures.js';
import { announce, isRefusal, readStatus, Refusal } from './link.js';
import { send } from './send.js';
import { onFile, show, showProgress } from './view.js';

const RETRY_MS = 3000;
const POLL_MS = 500;

export async function startUploadPage(): Promise<void> {
  onFile((file) => void upload(file));
  await showStatus();
}

async function upload(file: File): Promise<void> {
  show('sending');
  showProgress(file.name, 0, file.size);
  const release = holdPage();
  const problem = await persist(async () => {
    // An earlier try may have sent the last byte and missed the answer.
    if ((await readStatus()).state !== 'uploading') return;
    await announce(file);
    const pace = paceMeter(file.size);
    await send(file, (bytes) => {
      show('sending');
      showProgress(file.name, bytes, file.size, pace(bytes));
    });
  }).catch((error: Error) => (error instanceof Refusal ? error.message : `${file.name} could not be read.`));
  release();
  await showStatus(problem ?? undefined);
}

/** The server is the only memory, so a reload, or another device, sees the same. */
async function showStatus(problem?: string): Promise<void> {
  const status = await persist(readStatus).catch(() => undefined);
  if (!status) return show('expired');
  const { state, name = 'File', size, receivedBytes, error } = status;
  if (size) showProgress(name, receivedBytes, size);
  if (state === 'uploading') return show(receivedBytes > 0 ? 'resuming' : 'choosing', problem);
  if (state !== 'probing') return show(state === 'ready' ? 'done' : 'failed', error?.message);
  show('checking');
  setTimeout(() => void showStatus(), POLL_MS);
}

/** Tries for as long as the trouble may be the connection's. A DOMException is the file's: it moved or changed. */
async function persist<Result>(attempt: () => Promise<Result>): Promise<Result> {
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (error instanceof DOMException || (error instanceof Refusal && isRefusal(error.status))) throw error;
      show('waiting');
      await new Promise((resolve) => {
        setTimeout(resolve, RETRY_MS);
        window.ononline = resolve;
      });
    }
  }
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
