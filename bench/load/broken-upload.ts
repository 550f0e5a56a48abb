// Sends a large file through three cuts and a killed API, then prints the digests, what was resent, and peak memory.
// It needs twice the file's size in the temp folder.
// Usage: [GB=5] npm run bench:load -- broken-upload
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { brokenUpload } from '../../test/e2e/mcp-broken-upload.js';
import { wavHeader } from '../../test/e2e/mcp-media.js';
import { startReplica } from '../../test/e2e/mcp-replica.js';
import { peakMegabytes, sha256Of, writeNoise } from '../support/measure.js';
import { startStack } from '../support/stack.js';

await using stack = await startStack();
await using second = await startReplica(stack.settings);
const first = { origin: stack.origin, process: stack.process('api') };

const size = Number(process.env.GB ?? 5) * 1e9;
const path = await writeNoise(join(stack.home, 'noise.wav'), size, wavHeader(size));
const sent = await sha256Of(path);
const { asset, ...measured } = await brokenUpload({ path, size, sha256: sent }, stack.apiKey, [first, second]);
// The first replica took three of the five stretches, and was never killed.
const apiPeakMb = Math.round(peakMegabytes(stack.pidOf('api')));

const { objectKey } = await stack.database.asset.findUniqueOrThrow({ where: { id: asset.assetId } });
const stored = createHash('sha256');
await pipeline(await stack.objects.get(objectKey!), stored);
const digests = { sent, reported: asset.sha256, stored: stored.digest('hex') };
console.log({ size, ...measured, apiPeakMb, digests });
assert.equal(new Set(Object.values(digests)).size, 1, 'The digests differ.');
