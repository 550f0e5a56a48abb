import { gzipSync } from 'node:zlib';
import { describe, expect, it } from '@jest/globals';
import { until } from '../support/index.js';
import { serveOnLoopback } from './mcp-loopback.js';
import { clip } from './mcp-media.js';
import { useServer } from './mcp-server.js';
import { inline, sha256 } from './mcp-wire.js';

const LIMIT = 200_000;
const { bytes } = clip();
let [flakyTries, lateTries, stalled] = [0, 0, 0];
const routes = {
  to: (response, url) => response.writeHead(302, { location: url.searchParams.get('url') }).end(),
  loop: (response) => response.writeHead(302, { location: '/loop' }).end(),
  gone: (response) => response.writeHead(404).end(),
  page: (response) => response.writeHead(200, { 'content-type': 'text/html; charset=utf-8' }).end('<p>Sign in</p>'),
  huge: (response) => response.writeHead(200, { 'content-length': LIMIT + 1 }).flushHeaders(),
  packed: (response) => response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync(Buffer.alloc(LIMIT + 1))),
  short: (response) =>
    response.writeHead(200, { 'content-length': bytes.length }).write(bytes.subarray(9), () => response.destroy()),
  flaky: (response) => (flakyTries++ === 0 ? routes.short(response) : response.end(bytes)),
  late: (response) => (lateTries++ === 0 ? routes.gone(response) : response.end(bytes)),
  stall: (response) => (stalled++, response.on('close', () => stalled--).write(bytes)),
};
// With no Content-Length, as many servers answer.
const sendClip = (response) => response.write(bytes, () => response.end());
const allowed = await serveOnLoopback((url, response) => (routes[url.pathname.slice(1)] ?? sendClip)(response, url));
const other = await serveOnLoopback((_, response) => sendClip(response));

const server = useServer({
  settings: { RENDERHALL_PRIVATE_ORIGINS: allowed.origin, RENDERHALL_MAX_FILE_BYTES: `${LIMIT}` },
});
const signed = (path) => `${allowed.origin}/${path}${path.includes('?') ? '&' : '?'}signature=not-for-logs`;
const seen = [];
async function run(tool, args) {
  const result = await server.first.declaring({}).tool(tool, { waitSeconds: 50, ...args });
  return (seen.push(result), result);
}

describe('a URL', () => {
  it('is fetched once however often a timeline names it, and is an asset from then on', async () => {
    const source = signed('my%20take.mp4');
    const { jobId, outputs } = await run('render', { timeline: { scenes: [{ source, to: 1 }, { source }] } });
    expect([outputs[0].duration, allowed.requests.length]).toEqual([3, 1]);
    const { request } = await run('get_job', { jobId, includeRequest: true });
    const asset = await run('get_media', { assetId: request.timeline.scenes[0].source });
    expect(asset).toMatchObject({
      name: 'my take.mp4',
      mimeType: 'video/mp4',
      size: bytes.length,
      sha256: sha256(bytes),
    });
  });

  it('is added after files and before ChatGPT’s attachments, through a redirect or a break', async () => {
    const { outputs } = await run('add_media', {
      files: [inline('note.txt', 'words')],
      urls: [signed('to?url=/moved'), signed('flaky')],
      attachments: [{ download_url: signed('file-9'), file_id: 'file-9', file_name: 'chat.mp4' }],
    });
    expect(outputs.map(({ name }) => name)).toEqual(['note.txt', 'to', 'flaky', 'chat.mp4']);
    expect(outputs.slice(1).map((output) => output.sha256)).toEqual(Array(3).fill(sha256(bytes)));
    const [addMedia] = (await server.first.send('tools/list')).result.tools;
    expect(addMedia._meta).toEqual({ 'openai/fileParams': ['attachments'] });
  });

  it('is not fetched by a dry run', async () => {
    expect(await run('transcode', { source: signed('dry.mp4'), dryRun: true })).toMatchObject({ duration: null });
    expect(allowed.requests.join()).not.toContain('dry');
  });

  it.each([
    ['gone', 'FETCH_FAILED', 'answered HTTP 404'],
    ['page', 'FETCH_FAILED', 'a web page'],
    ['loop', 'FETCH_FAILED', 'redirects more than 5 times'],
    ['short', 'FETCH_FAILED', 'the connection failed'],
    ['huge', 'LIMIT_EXCEEDED', `over the limit of ${LIMIT}`],
    ['packed', 'LIMIT_EXCEEDED', `over the limit of ${LIMIT}`],
  ])('that is %s fails its job by name', async (name, code, cause) => {
    const { error } = await run('transcode', { source: signed(name) });
    expect(error).toEqual({ code, message: expect.stringMatching(`^${name} .*${cause}`) });
  });

  it('that failed is fetched again when the operator retries its job', async () => {
    const { jobId, state } = await run('add_media', { urls: [signed('late')] });
    expect(state).toBe('failed');
    const headers = { authorization: `Bearer ${server.operatorKey}` };
    const retry = await fetch(`${server.origin}/admin/api/jobs/${jobId}/retry`, { method: 'POST', headers });
    expect((await run('get_job', await retry.json())).outputs).toMatchObject([{ sha256: sha256(bytes) }]);
  });

  it('stops being fetched when its job is cancelled', async () => {
    const { jobId } = await run('add_media', { urls: [signed('stall')], waitSeconds: 0 });
    await until(() => stalled === 1);
    await server.first.tool('cancel_job', { jobId });
    await until(() => stalled === 0, 5000);
  });
});

describe('a private address that the operator has not allowed', () => {
  it.each([
    ['as a literal', () => `https://127.0.0.1:${other.port}/a.mp4`],
    ['behind a name', () => `https://localhost:${other.port}/a.mp4`],
    ['after a redirect', () => signed(`to?url=${other.origin}/a.mp4`)],
    ['behind a name after a redirect', () => signed(`to?url=https://localhost:${other.port}/a.mp4`)],
  ])('is not reached %s', async (_, url) => {
    const { error } = await run('add_media', { urls: [url()] });
    expect(error).toEqual({ code: 'URL_REFUSED', message: expect.stringContaining('a private address') });
    expect(other.requests).toEqual([]);
  });
});

it('keeps signatures out of results and logs', () => {
  expect(seen.length).toBeGreaterThan(10);
  expect(JSON.stringify(seen) + server.logs('api') + server.logs('worker-1')).not.toContain('not-for-logs');
});
