import { Upload, type DetailedError } from 'tus-js-client';
import { isRefusal, Refusal, type Link } from './link.js';

/** Whole parts on the server, and under the 100 MB that some proxies allow a request. */
const CHUNK_BYTES = 64e6;
/** A connection can die without a word, as when a phone changes network. */
const SILENCE_MS = 45_000;

/** One go at sending what the server lacks. It fails with a Refusal if another would not help. */
export function send(link: Link, file: File, onProgress: (bytes: number) => void): Promise<void> {
  let watchdog: ReturnType<typeof setTimeout>;
  return new Promise<void>((resolve, reject) => {
    const watch = () => {
      clearTimeout(watchdog);
      watchdog = setTimeout(() => void upload.abort().then(() => reject(new Error('Silence.'))), SILENCE_MS);
    };
    const upload = new Upload(file, {
      uploadUrl: link.resumableUrl,
      chunkSize: CHUNK_BYTES,
      retryDelays: null,
      storeFingerprintForResuming: false,
      onProgress: (bytes) => (watch(), onProgress(bytes)),
      onSuccess: () => resolve(),
      onError: (error) => {
        const response = (error as DetailedError).originalResponse;
        reject(
          response && isRefusal(response.getStatus()) ? new Refusal(response.getStatus(), response.getBody()) : error,
        );
      },
    });
    watch();
    upload.start();
  }).finally(() => clearTimeout(watchdog));
}
