import { createHash, randomUUID } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, inputRequired, McpServer } from '@modelcontextprotocol/server';
import { InMemoryTaskStore, TasksExtension } from '@modelcontextprotocol/server/ext/tasks';
import { z } from 'zod';
import {
  declaresDownload,
  fileArgument,
  FilesExtension,
  requireDeclared,
  sniffType,
  toDigest,
  withDownloads,
} from '../index.js';
import { afterTest, listen } from './loopback.js';

export const ORDERS = 'id,total\n1,3\n';
export const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');

const Text = fileArgument({ accept: ['text/plain'], maxSize: 1000 });
const say = (text) => ({ content: [{ type: 'text', text }] });

/** A server built on FilesExtension, with the fixture tools of the draft's conformance suite and a few more. */
export async function folderServer(options = {}) {
  const staged = new Map();
  const consumed = new Set();
  const runs = [];
  const store = {
    async stage(file, principal, expiresAt) {
      const uploadId = randomUUID();
      staged.set(uploadId, { fileId: file.id, principal, expiresAt });
      return { uploadId, target: { path: `/in/${uploadId}`, credentials: 'include' } };
    },
    find: async (uploadId) => staged.get(uploadId).stored,
    isConsumed: async (id) => consumed.has(id),
  };
  const principal = (ctx) => ctx.http.authInfo.clientId;
  const files = new FilesExtension({ store, principal, secret: 's'.repeat(32), maxInlineBytes: 8, ...options });
  const tasks = new TasksExtension(new InMemoryTaskStore(), { defaultPollIntervalMs: 10 });
  afterTest(() => tasks.store.close());

  const once = async ({ id }) => !consumed.has(id) && Boolean(consumed.add(id));
  const saved = (received) => {
    runs.push(received.files.map(({ file }) => file.id));
    const summary = ({ file, content }) => [file.id, { size: content.size, digest: toDigest(content.sha256) }];
    return { structuredContent: { files: Object.fromEntries(received.files.map(summary)) } };
  };
  const orders = { name: 'orders.csv', mimeType: 'text/csv', size: ORDERS.length, digest: toDigest(sha256(ORDERS)) };
  const exported = () => withDownloads(say('Exported.'), [{ ...orders, path: '/out/orders', credentials: 'omit' }]);

  function build() {
    const server = new McpServer({ name: 'folders', version: '1' }, { extensions: [files, tasks] });
    const tool = (name, shape, run) => server.registerTool(name, { inputSchema: z.object(shape) }, run);

    tool('save_to_folder', { folderId: z.string(), file: Text }, ({ folderId, file }, ctx) =>
      files.receive(ctx, [file], async (received) => {
        await options.beforeConsume?.();
        if (folderId === 'unsafe') await received.consume(once);
        return saved(received);
      }),
    );
    tool('save_files', { first: Text, second: Text, empty: Text }, (args, ctx) =>
      files.receive(ctx, Object.values(args), saved),
    );
    tool('save_photo', { photo: fileArgument({ accept: ['.png'], requireDigest: true }) }, ({ photo }, ctx) =>
      files.receive(ctx, [photo], saved),
    );
    tool('post_note', { text: z.string(), attachments: z.array(Text).optional() }, () => say('Posted.'));
    tool('sign_file', { file: Text }, ({ file }, ctx) => {
      const ask = (key) => {
        const request = inputRequired.elicit({ message: key, requestedSchema: { type: 'object', properties: {} } });
        return inputRequired({ inputRequests: { [key]: request }, requestState: `asked ${key}` });
      };
      const { requestState, inputResponses } = ctx.mcpReq;
      if (!requestState()) return ask('before');
      return files.receive(ctx, [file], async (received) => {
        await received.consume(once);
        if (requestState() === 'asked before' && inputResponses.before) return ask('after');
        return say(`${requestState()}: ${Object.keys(inputResponses).join()}, ${received.files[0].content.size} bytes`);
      });
    });
    tool('export_orders', { available: z.boolean() }, ({ available }, ctx) => {
      requireDeclared(ctx, 'download');
      return available ? exported() : say('Not ready yet.');
    });
    tool('convert', { file: Text }, ({ file }, ctx) =>
      files.receive(ctx, [file], async () => {
        const task = await tasks.create(ctx);
        void options.work(tasks.store.handle(task.taskId), declaresDownload(ctx) ? exported() : say('Exported.'));
        return task;
      }),
    );
    return server;
  }

  const mcp = toNodeHandler(createMcpHandler(build));
  const origin = await listen(async (request, response) => {
    const clientId = request.headers.authorization ?? 'nobody';
    if (request.url === '/mcp')
      return mcp(Object.assign(request, { auth: { clientId, token: '', scopes: [] } }), response);
    if (request.url === '/mcp/out/orders') return response.end(ORDERS);
    const upload = staged.get(request.url.split('/').at(-1));
    if (upload.principal !== clientId) return response.writeHead(403).end();
    // It takes any length, so that tests can show what happens when storage does not enforce the size.
    const bytes = await buffer(request);
    upload.stored ??= { size: bytes.length, sha256: sha256(bytes), foundType: await sniffType(bytes) };
    response.writeHead(204).end();
  });
  return { url: `${origin}/mcp`, runs, staged };
}
