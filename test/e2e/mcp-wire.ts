import { createHash, randomUUID } from 'node:crypto';
import { rpc } from '../../libs/mcp-files/src/testing/raw-rpc.js';

export const FILES = 'io.modelcontextprotocol/files';
export const TASKS = 'io.modelcontextprotocol/tasks';
export const EVERYTHING = { [FILES]: { upload: {}, download: {} }, [TASKS]: {} };
export const CARD = { width: 160, height: 90, scenes: [{ background: 'navy', duration: 1 }] };

export const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');

export function fileInput(name, bytes, more = {}) {
  return { id: randomUUID(), name, mimeType: 'application/octet-stream', size: Buffer.byteLength(bytes), ...more };
}

export const inline = (name, bytes, more) =>
  fileInput(name, bytes, { data: Buffer.from(bytes).toString('base64'), ...more });

/** One account's hand-made requests, for tests that look at the wire or must stop between the steps of a call. */
export function caller(url, token, extensions = EVERYTHING) {
  const send = (method, params, headers) => rpc(url, method, params, { token, capabilities: { extensions }, headers });
  const call = (name, args, more) => send('tools/call', { name, arguments: args, ...more });
  const tool = async (name, args) => (await call(name, args)).result.structuredContent;
  const put = (target, body, init) => fetch(url + target.path, { method: 'PUT', body, ...init });

  /** Makes a first call that needs one upload, and returns its target and a function that sends the retry. */
  async function begin(name, args) {
    const { uploads, requestState } = (await call(name, args)).result;
    return { target: uploads[0], requestState, retry: () => call(name, args, { requestState }) };
  }

  /** Uploads a file, and returns its asset as it stands once its job is admitted. */
  async function add(name, bytes, more) {
    const { target, retry } = await begin('add_media', { files: [fileInput(name, bytes, more)] });
    await put(target, bytes);
    await retry();
    const { assets } = await tool('list_media', { query: name });
    return tool('get_media', { assetId: assets[0].assetId });
  }

  const declaring = (others) => caller(url, token, others);
  return { url, token, send, call, tool, put, begin, add, declaring };
}

export const bytesAt = async (url, init) => Buffer.from(await (await fetch(url, init)).arrayBuffer());

/** Hand-made tus requests to one upload. */
export function tusAt(url) {
  const ask = (method, headers, body) =>
    fetch(url, { method, body, headers: { 'tus-resumable': '1.0.0', ...headers } });
  return {
    head: () => ask('HEAD'),
    offset: async () => Number((await ask('HEAD')).headers.get('upload-offset')),
    async patch(offset, body, more) {
      const headers = { 'upload-offset': offset, 'content-type': 'application/offset+octet-stream', ...more };
      return (await ask('PATCH', headers, body)).status;
    },
  };
}
