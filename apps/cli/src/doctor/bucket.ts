import { randomBytes, randomUUID } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import type { BucketMarks } from '@renderhall/assets';
import type { Config } from '@renderhall/config';
import { contentOf, Presigner, type ObjectStore } from '@renderhall/storage';
import { Fault, type Check } from './check.js';

const PART_BYTES = 5 * 1024 ** 2;
const SKEW_MS = 60_000;
const IN_USE_MS = 3600_000;
const RIGHTS =
  'Give the key the rights in docs/storage.md. If it has them, this server lacks a part of S3 that is needed.';

const get = (url: string) => fetch(url, { redirect: 'manual', signal: AbortSignal.timeout(10_000) });

/** Tries each thing that the service asks of S3, on objects of its own under doctor/, which it deletes. */
export function bucketChecks(config: Config, objects: ObjectStore, marks: BucketMarks): Check[] {
  const { endpoint, region, bucket } = config.s3;
  const bytes = randomBytes(1000);

  const onObject = (name: string, fix: string, use: (key: string) => Promise<string>): Check => ({
    name,
    fix,
    needs: name === 'objects' ? 'bucket' : 'objects',
    async run() {
      const key = `doctor/${randomUUID()}`;
      await objects.putBuffer(key, bytes);
      const found = await use(key).finally(() => objects.delete([key]));
      if (await objects.head(key)) throw new Error('An object that was deleted is still there.');
      return found;
    },
  });

  return [
    {
      name: 'bucket',
      fix: 'Check S3_ENDPOINT. With HTTP 404, make the bucket. With 403, check the key and its secret. With 301 or 400, check S3_REGION.',
      run: () => objects.ping().then(() => bucket),
    },
    onObject('objects', RIGHTS, async (key) => {
      const part = await buffer(await objects.get(key, { range: { start: 10, end: 19 } }));
      if (!part.equals(bytes.subarray(10, 20))) throw new Error('A range came back with other bytes.');
      if ((await Array.fromAsync(objects.list(key))).length !== 1) throw new Error('A new object is not listed.');
      return 'write, read by range, list, delete';
    }),
    onObject('multipart', RIGHTS, async (key) => {
      await using upload = objects.multipart(await objects.beginMultipart(key));
      const parts = [Buffer.alloc(PART_BYTES), bytes];
      const tags = await Promise.all(parts.map((part, index) => upload.send(index, contentOf(part))));
      if ((await upload.firstTag()) !== tags[0]) throw new Error('The parts of an upload are not listed.');
      // Nothing began before 1970, so this only lists.
      await objects.abortStaleUploads(new Date(0));
      await upload.complete(tags);
      if ((await objects.head(key))?.size !== PART_BYTES + bytes.length) throw new Error('The parts were not joined.');
      return 'begin, list, complete';
    }),
    onObject('privacy', 'Check S3_ENDPOINT.', async (key) => {
      const base = endpoint ?? `https://s3.${region}.amazonaws.com`;
      if (!(await get(`${base.replace(/\/$/, '')}/${bucket}/${key}`)).ok) return 'nothing can be read without the key';
      throw new Fault('Anyone can read its objects.', 'Turn off public access to the bucket.');
    }),
    onObject('clock', RIGHTS, async (key) => {
      const skewMs = Math.abs(Date.now() - Number((await objects.head(key))?.modifiedAt));
      if (skewMs < SKEW_MS) return 'agrees with the bucket’s';
      throw new Fault(`It is ${Math.round(skewMs / 1000)} s from the bucket’s.`, 'Run NTP on both.', 'warning');
    }),
    onObject(
      'direct links',
      'S3_PUBLIC_URL must reach the same server, with its Host header unchanged.',
      async (key) => {
        if (!config.s3PublicUrl) return 'off: transfers go through the API';
        const { ok, status } = await get(await new Presigner(config).download(key, 'a', new Date(Date.now() + 60_000)));
        if (!ok) throw new Error(`A signed link was answered with HTTP ${status}.`);
        return 'a signed link works';
      },
    ),
    {
      name: 'ownership',
      needs: 'objects',
      fix: 'Mend Postgres first.',
      async run() {
        const others = await marks.others();
        if (others.every(({ modifiedAt }) => Date.now() - modifiedAt.getTime() > IN_USE_MS))
          return 'no other service uses it';
        const fix = 'Give each service a bucket of its own. Just after a restore, this passes within an hour.';
        throw new Fault('Another Renderhall database has used this bucket in the last hour.', fix, 'warning');
      },
    },
  ];
}
