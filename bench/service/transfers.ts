// A master's upload beside @aws-sdk/lib-storage, and transfers through the API beside the same ones straight to S3.
import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { GetObjectCommand, PutObjectCommand, S3Client } from '@aws-sdk/client-s3';
import { Upload } from '@aws-sdk/lib-storage';
import { getSignedUrl } from '@aws-sdk/s3-request-presigner';
import { wavHeader } from '../../test/e2e/mcp-media.js';
import { medians, table, timed, writeNoise } from '../support/measure.js';
import { startStack } from '../support/stack.js';

await using stack = await startStack();
// Nothing is probed meanwhile.
await stack.process('worker-1').stop();
const { endpoint, region, credentials, bucket: Bucket } = stack.config.s3;
const s3 = { endpoint, region, credentials, forcePathStyle: true };
const signer = new S3Client({ ...s3, requestChecksumCalculation: 'WHEN_REQUIRED' });
const noise = (size: number) => writeNoise(join(stack.home, `${size}.wav`), size, wavHeader(size));
const curl = (...args: string[]) => promisify(execFile)('curl', ['-fsS', '-o', '/dev/null', ...args]);
async function call(tool: string, args: Record<string, unknown>) {
  const { isError, structuredContent } = await stack.mcp.callTool(tool, args);
  if (isError) throw new Error(`${tool} failed: ${JSON.stringify(structuredContent)}`);
  return structuredContent as Record<string, string>;
}

const print = table('Transfer', 'Other side, MB/s', 'Renderhall, MB/s', 'Ratio');
async function compare(name: string, size: number, theirs: () => Promise<unknown>, ours: () => Promise<unknown>) {
  const rate = async (transfer: () => Promise<unknown>) => size / 1e6 / (await timed(transfer))[0];
  const found = await medians(async () => {
    const [other, own] = [await rate(theirs), await rate(ours)];
    return { other, own, ratio: own / other };
  });
  print(name, found.other.toFixed(0), found.own.toFixed(0), `${found.ratio.toFixed(2)}x`);
}

const master = await noise(2e9);
await compare(
  'A 2 GB master, against lib-storage',
  2e9,
  async () => {
    const params = { Bucket, Key: randomUUID(), Body: createReadStream(master) };
    await new Upload({ client: new S3Client(s3), params }).done();
    await stack.objects.delete([params.Key]);
  },
  async () => {
    const key = randomUUID();
    await stack.objects.putFile(key, master);
    await stack.objects.delete([key]);
  },
);

const file = await noise(1e9);
let assetId = '';
await compare(
  '1 GB up through the API, against one PUT to S3',
  1e9,
  async () => curl('-T', file, await getSignedUrl(signer, new PutObjectCommand({ Bucket, Key: 'direct' }))),
  async () => {
    const upload = await call('create_upload', {});
    assetId = upload.assetId!;
    await curl('-T', file, upload.uploadUrl!);
  },
);
await compare(
  '1 GB down through the API, against one GET from S3',
  1e9,
  async () => curl(await getSignedUrl(signer, new GetObjectCommand({ Bucket, Key: 'direct' }))),
  async () => curl((await call('download_media', { assetId, link: true })).url!),
);
