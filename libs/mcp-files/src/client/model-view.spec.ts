import { expect, it } from '@jest/globals';
import { openHandles, resultForModel, toolForModel } from '../index.js';
import { FILES } from '../testing/raw-rpc.js';

const file = { type: 'object', 'x-mcp-file': {}, required: ['id'] };
const tool = {
  name: 'save',
  inputSchema: {
    type: 'object',
    properties: {
      title: { type: 'string' },
      pages: { type: 'array', items: file },
      cover: { anyOf: [{ ...file, required: ['id', 'digest'] }, { type: 'null' }] },
    },
  },
};

it('C4: shows the model a handle in place of each file schema', () => {
  const handle = { type: 'string', description: 'A path.' };
  expect(toolForModel(tool, 'A path.').inputSchema.properties).toEqual({
    title: { type: 'string' },
    pages: { type: 'array', items: handle },
    cover: { anyOf: [handle, { type: 'null' }] },
  });
});

it('C4: opens only the handles, with a digest where the schema requires one', async () => {
  const args = await openHandles(tool, { title: 'a', pages: ['b'], cover: 'c' }, async (path, options) => ({
    path,
    ...options,
  }));
  expect(args).toEqual({ title: 'a', pages: [{ path: 'b', digest: false }], cover: { path: 'c', digest: true } });
});

it('C4: takes no bytes from the model', async () => {
  await expect(openHandles(tool, { pages: [{ id: 'a', data: 'YQ==' }] }, () => {})).rejects.toThrow('takes a handle');
});

it('C4: shows the model no target', () => {
  const result = { content: [], _meta: { [FILES]: { downloads: [] }, other: 1 } };
  expect(resultForModel(result)).toEqual({ content: [], _meta: { other: 1 } });
});
