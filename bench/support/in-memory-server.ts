// What `polling` is measured against: the SDK's own server, with prebuilt schemas and its in-memory task store.
import { createServer } from 'node:http';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { InMemoryTaskStore, TasksExtension } from '@modelcontextprotocol/server/ext/tasks';
import { z } from 'zod';

const store = new InMemoryTaskStore();
const tasks = new TasksExtension(store);
const tool = { inputSchema: z.object({ source: z.string(), from: z.number().optional() }) };
const handler = createMcpHandler(() => {
  const server = new McpServer({ name: 'baseline', version: '1' }, { extensions: [tasks] });
  for (let n = 0; n < 12; n++) server.registerTool(`tool${n}`, tool, () => ({ content: [] }));
  return server;
});

const ids: string[] = [];
while (ids.length < 1000) ids.push((await store.create({ ttlMs: null })).taskId);
const serve = toNodeHandler(handler);
const server = createServer((request, response) => void serve(request, response));
server.listen(0, '127.0.0.1', () => process.send!({ ...(server.address() as object), ids }));
