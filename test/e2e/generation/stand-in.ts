import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';

// One server that answers as fal, Replicate, ComfyUI and an OpenAI-compatible audio server are documented to.

/** An HTTP status, or `drop` to hang up, `hang` never to answer, `cut` to stop halfway. Each is used once, in order. */
type Fault = number | 'drop' | 'hang' | 'cut';
type Stage = 'submit' | 'poll' | 'result' | 'download';
type Script = Partial<Record<Stage, Fault[]>> & {
  state?: 'queued' | 'running' | 'done' | 'failed' | 'expired';
  /** What a cancel finds that the state has just become. */
  onCancel?: 'done';
  file?: string;
};

export const KEYS = { fal: 'fal-secret', replicate: 'replicate-secret', audio: 'audio-secret' };

export async function startStandIn(media: { clip: string; voice: (text: string) => string }) {
  const runs = new Map();
  const uploads = [];
  const spoken = [];
  const transcribed = [];
  const audio = { faults: [] as Fault[], transcript: (_request): object => ({ text: '' }) };

  async function answer(request, response) {
    const { pathname: path, searchParams } = new URL(request.url, origin);
    const bytes = await buffer(request);
    const type = request.headers['content-type'] ?? '';
    const body = type.includes('json') ? JSON.parse(String(bytes)) : undefined;
    const form =
      type.includes('form-data') && (await new Response(bytes, { headers: { 'content-type': type } }).formData());
    const send = (json, status = 200) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(json));
    const strikes = (faults: Fault[] = []) => {
      const fault = faults.shift();
      if (fault === 'drop') request.socket.destroy();
      if (fault === 'cut')
        response.writeHead(200, { 'content-length': 9999 }).write('part', () => request.socket.destroy());
      if (fault === 429) response.setHeader('retry-after', '0');
      if (typeof fault === 'number')
        send({ detail: [{ loc: ['body', 'prompt'], msg: 'The stand-in says no' }] }, fault);
      return fault !== undefined;
    };
    const [, service, rest] = /^\/(\w+)(.*)/.exec(path);
    const key = {
      fal: `Key ${KEYS.fal}`,
      rest: `Key ${KEYS.fal}`,
      replicate: `Bearer ${KEYS.replicate}`,
      audio: `Bearer ${KEYS.audio}`,
    }[service];
    // A key sent where none belongs is a fault too.
    if (request.headers.authorization !== key) return send({ detail: 'Wrong key' }, 401);

    const run = [...runs.values()].find(({ prompt }) => request.url.includes(prompt) || bytes.includes(prompt));
    const route = `${request.method} ${service} ${rest.replace(run?.prompt, 'ID')}`;
    const fileUrl = run && `${origin}/files/${run.prompt}`;
    const keepUpload = async (file) => uploads.push(Buffer.from(await new Response(file).arrayBuffer()));
    const cancel = () => Object.assign(run, { cancels: run.cancels + 1, state: run.onCancel ?? 'cancelled' });

    if (/^POST (fal \/fal-ai|replicate .*predictions$|comfy \/prompt)/.test(route)) {
      run.submits.push({ path: rest, body });
      if (strikes(run.submit)) return;
      const base = `${origin}/fal/fal-ai/app/requests/${run.prompt}`;
      if (service === 'fal')
        return send({
          request_id: run.prompt,
          status_url: `${base}/status`,
          response_url: base,
          cancel_url: `${base}/cancel`,
        });
      return service === 'comfy'
        ? send({ prompt_id: run.prompt, number: 1, node_errors: {} })
        : send({ id: run.prompt, status: 'starting' }, 201);
    }
    switch (route) {
      case 'POST rest /storage/upload/initiate':
        return send({ upload_url: `${origin}/files/upload`, file_url: 'https://files.invalid/reference' });
      case 'PUT files /upload':
        return keepUpload(bytes).then(() => send({}));
      case 'GET fal /fal-ai/app/requests/ID/status': {
        const status = { queued: 'IN_QUEUE', running: 'IN_PROGRESS' }[run.state] ?? 'COMPLETED';
        return strikes(run.poll) || send({ status }, status === 'COMPLETED' ? 200 : 202);
      }
      case 'GET fal /fal-ai/app/requests/ID':
        if (run.state !== 'done') return strikes([run.state === 'expired' ? 404 : run.state === 'failed' ? 422 : 400]);
        return (
          strikes(run.result) ||
          send({ video: { url: fileUrl, content_type: 'video/mp4' }, prompt: 'https://prompt.invalid/' })
        );
      case 'PUT fal /fal-ai/app/requests/ID/cancel':
        return cancel().state === 'done'
          ? send({ status: 'ALREADY_COMPLETED' }, 400)
          : send({ status: 'CANCELLATION_REQUESTED' }, 202);

      case 'POST replicate /files':
        return keepUpload(form.get('content')).then(() =>
          send({ urls: { get: 'https://files.invalid/reference' } }, 201),
        );
      case 'GET replicate /predictions/ID': {
        const status =
          { queued: 'starting', running: 'processing', failed: 'failed', cancelled: 'canceled' }[run.state] ??
          'succeeded';
        const outcome = {
          output: run.state === 'done' ? [fileUrl] : null,
          error: run.state === 'failed' ? 'The stand-in says no' : null,
        };
        return strikes(run.poll) || send({ id: run.prompt, status, ...outcome, data_removed: run.state === 'expired' });
      }
      case 'POST replicate /predictions/ID/cancel':
        return send({ id: cancel().prompt });

      case 'POST comfy /upload/image':
        return keepUpload(form.get('image')).then(() => send({ name: 'reference.png', subfolder: '', type: 'input' }));
      case 'GET comfy /queue': {
        const items = (state) =>
          [...runs.values()]
            .filter((each) => each.state === state && each.submits[0]?.path === '/prompt')
            .map((each) => [1, each.prompt, {}]);
        return send({ queue_running: items('running'), queue_pending: items('queued') });
      }
      case 'POST comfy /queue':
        if (run.state === 'queued') cancel();
        return response.end();
      case 'POST comfy /interrupt':
        cancel();
        return response.end();
      case 'GET comfy /history/ID': {
        const messages = [['execution_error', { exception_message: 'The stand-in says no' }]];
        const images = [
          { filename: 'preview.png', subfolder: '', type: 'temp' },
          { filename: run.prompt, subfolder: '', type: 'output' },
        ];
        const entry = {
          done: { status: { status_str: 'success', messages: [] }, outputs: { saved: { images, animated: [true] } } },
          failed: { status: { status_str: 'error', messages }, outputs: {} },
        }[run.state];
        return strikes(run.poll) || send(entry ? { [run.prompt]: entry } : {});
      }
      case 'GET comfy /view':
      case 'GET files /ID':
        return (
          strikes(searchParams.get('type') === 'temp' ? [404] : run?.download) ||
          response.end(readFileSync(run.file ?? media.clip))
        );

      case 'POST audio /v1/audio/speech':
        spoken.push(body);
        return strikes(audio.faults) || response.end(readFileSync(media.voice(body.input)));
      case 'POST audio /v1/audio/transcriptions': {
        const wav = Buffer.from(await (form.get('file') as File).arrayBuffer());
        const heard = { wav, language: form.get('language'), granularities: form.getAll('timestamp_granularities[]') };
        transcribed.push(heard);
        return strikes(audio.faults) || send(audio.transcript(heard));
      }
      default:
        return send({ detail: `No route for ${route}` }, 404);
    }
  }
  const server = createServer((request, response) => void answer(request, response)).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const origin = `http://127.0.0.1:${server.address().port}`;

  return {
    uploads,
    spoken,
    transcribed,
    audio,
    /** Every key, and every address that a key could be sent to. */
    settings: {
      FAL_KEY: KEYS.fal,
      FAL_QUEUE_URL: `${origin}/fal`,
      FAL_REST_URL: `${origin}/rest`,
      REPLICATE_API_TOKEN: KEYS.replicate,
      REPLICATE_URL: `${origin}/replicate`,
      COMFYUI_URL: `${origin}/comfy`,
      RENDERHALL_SPEECH_URL: `${origin}/audio/v1`,
      RENDERHALL_SPEECH_KEY: KEYS.audio,
      RENDERHALL_TRANSCRIPTION_URL: `${origin}/audio/v1`,
      RENDERHALL_TRANSCRIPTION_KEY: KEYS.audio,
    },
    /** What will become of the generation that has the `prompt` given back. Its `state` may be changed meanwhile. */
    script(script: Script = {}) {
      const run = {
        state: 'done',
        ...structuredClone(script),
        prompt: randomUUID(),
        submits: [],

        cancels: 0,
      };
      runs.set(run.prompt, run);
      return run;
    },
    close: () => server.close().closeAllConnections(),
  };
}
