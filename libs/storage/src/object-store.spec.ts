import { once } from 'node:events';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { afterAll, expect, it } from '@jest/globals';
import { ObjectMissing } from './bucket.js';
import { ObjectStore } from './object-store.js';

// What AWS and R2 may answer and Garage never does. test/integration has the rest, on a real server.

let replies, requests;
const server = createServer((request, response) => {
  requests.push(request.url);
  const [status, body] = replies.shift();
  request.resume().on('end', () => response.writeHead(status).end(body));
}).listen(0, '127.0.0.1');
await once(server, 'listening');

const endpoint = `http://127.0.0.1:${server.address().port}`;
const credentials = { accessKeyId: 'id', secretAccessKey: 'secret' };
const s3 = { endpoint, credentials, region: 'auto', bucket: 'b', timeoutMs: 30_000 };
const objects = new ObjectStore({ s3, worker: { scratch: tmpdir() } });
afterAll(() => server.close().closeAllConnections());

const answering = (...all) => ([replies, requests] = [all, []]);
const error = (status, code) => [status, `<Error><Code>${code}</Code></Error>`];
const page = (root, content) => [200, `<${root}>${content}</${root}>`];
const unavailable = { code: 'STORAGE_UNAVAILABLE' };

it('takes an error inside a 200 for a failure, and asks again', async () => {
  answering(...Array(3).fill([200, `  \n${error(200, 'InternalError')[1]}`]));
  await expect(objects.multipart({ key: 'a', id: '1' }).complete(['tag'])).rejects.toMatchObject(unavailable);
  expect(requests).toHaveLength(3);
});

it('never takes a 403 for a missing object, and does not repeat a refused write', async () => {
  answering(...Array(4).fill(error(403, 'AccessDenied')));
  await expect(objects.get('a')).rejects.not.toBeInstanceOf(ObjectMissing);
  await expect(objects.head('a')).rejects.toMatchObject(unavailable);
  await expect(objects.delete(['a'])).rejects.toMatchObject(unavailable);
  await expect(objects.putBuffer('a', Buffer.from('x'))).rejects.toMatchObject(unavailable);
  expect(requests).toHaveLength(4);
});

it('repeats a write when it is told to slow down', async () => {
  answering(error(429, 'TooManyRequests'), [200]);
  await objects.putBuffer('a', Buffer.from('x'));
  expect(requests).toHaveLength(2);
});

it('refuses a whole object in place of a range', async () => {
  answering([200, 'abc']);
  await expect(objects.get('a', { range: { start: 1 } })).rejects.toMatchObject(unavailable);
});

it('lists on past an empty page', async () => {
  answering(
    page('ListBucketResult', '<IsTruncated>true</IsTruncated><NextContinuationToken>t</NextContinuationToken>'),
    page('ListBucketResult', '<Contents><Key>a</Key></Contents>'),
  );
  expect(await Array.fromAsync(objects.list(''))).toMatchObject([{ key: 'a' }]);
});

it('aborts stale uploads on every page, and passes over one that has just gone', async () => {
  const upload = '<Upload><Key>a</Key><UploadId>1</UploadId><Initiated>2020-01-01T00:00:00Z</Initiated></Upload>';
  const more =
    '<IsTruncated>true</IsTruncated><NextKeyMarker>a</NextKeyMarker><NextUploadIdMarker>1</NextUploadIdMarker>';
  const listing = (content) => page('ListMultipartUploadsResult', content);
  answering(listing(upload + more), error(404, 'NoSuchUpload'), listing(upload), [204]);
  expect(await objects.abortStaleUploads(new Date())).toBe(1);
  expect(requests[2]).toContain('key-marker=a&upload-id-marker=1');
});
