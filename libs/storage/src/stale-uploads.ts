import { AbortMultipartUploadCommand, ListMultipartUploadsCommand } from '@aws-sdk/client-s3';
import { answer, ignoring, type Bucket } from './bucket.js';

export async function abortUploadsBefore({ client, name }: Bucket, date: Date): Promise<number> {
  let aborted = 0;
  let markers = {};
  for (;;) {
    const page = await answer(client.send(new ListMultipartUploadsCommand({ Bucket: name, ...markers })));
    for (const { Key, UploadId, Initiated } of page.Uploads ?? []) {
      if (!Initiated || Initiated >= date) continue;
      const command = new AbortMultipartUploadCommand({ Bucket: name, Key, UploadId });
      if (await answer(client.send(command).catch(ignoring('NoSuchUpload')))) aborted++;
    }
    if (!page.IsTruncated) return aborted;
    markers = { KeyMarker: page.NextKeyMarker, UploadIdMarker: page.NextUploadIdMarker };
  }
}
