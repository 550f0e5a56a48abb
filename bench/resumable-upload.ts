// Sends a large file through three cuts and a killed API, then prints the digests, what was resent, and peak memory.
// Run: node scripts/run.js tsx bench/resumable-upload.ts [GB]. It needs twice that much space in the temp folder.
import assert from 'node:assert/strict';
import { createHash, randomBytes } from 'node:crypto';
import { createWriteStream, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { buildApps } from '../scripts/checkout.js';
import { brokenUpload } from '../test/e2e/mcp-broken-upload.js';
import { wavHeader } from '../test/e2e/mcp-media.js';
import { startReplica } from '../test/e2e/mcp-replica.js';
import { startPrivateStack, tempFolder } from '../test/support/index.js';
import { startSharedServers, stopShared } from '../test/support/setup/shared.js';

async function writeNoise(size: number) {
  const [path, hash] = [join(tempFolder(), 'noise.wav'), createHash('sha256')];
  await pipeline(function* () {
    for (let at = 0; at < size; at += 1e6) {
      const chunk = randomBytes(Math.min(1e6, size - at));
      if (at === 0) wavHeader(size).copy(chunk);
      hash.update(chunk);
      yield chunk;
    }
  }, createWriteStream(path));
  return { path, size, sha256: hash.digest('hex') };
}

function peakMb(pid: number): number {
  return Math.round(Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))![1]) * 0.001024);
}

buildApps();
await startSharedServers();
try {
  const file = await writeNoise(Number(process.argv[2] ?? 5) * 1e9);
  await using stack = await startPrivateStack();
  await using second = await startReplica(stack.settings);
  const first = { origin: stack.origin, process: stack.process('api') };

  const { asset, ...measured } = await brokenUpload(file, stack.apiKey, [first, second]);
  // The first replica took three of the five stretches, and was never killed.
  const apiPeakMb = peakMb(first.process.pid!);

  const { objectKey } = await stack.database.asset.findUniqueOrThrow({ where: { id: asset.assetId } });
  const stored = createHash('sha256');
  await pipeline(await stack.objects.get(objectKey!), stored);
  const digests = { sent: file.sha256, reported: asset.sha256, stored: stored.digest('hex') };
  console.log({ size: file.size, ...measured, apiPeakMb, digests });
  assert.equal(new Set(Object.values(digests)).size, 1, 'The digests differ.');
} finally {
  await stopShared();
}
