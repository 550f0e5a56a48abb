import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach } from '@jest/globals';
import { LocalFile } from '../index.js';

const cleanups = [];
afterEach(async () => {
  for (const cleanup of cleanups.splice(0)) await cleanup();
});

export function afterTest(cleanup) {
  cleanups.unshift(cleanup);
}

/** Serves on a free loopback port until the test ends, and returns the origin. */
export async function listen(handler) {
  const server = createServer(handler);
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  afterTest(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

export async function tempFolder() {
  const folder = await mkdtemp(join(tmpdir(), 'mcp-files-'));
  afterTest(() => rm(folder, { recursive: true }));
  return folder;
}

export async function localFile(content, options = {}) {
  const path = join(await tempFolder(), 'notes.txt');
  await writeFile(path, content);
  return LocalFile.open(path, options);
}
