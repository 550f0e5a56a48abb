import { unescape } from 'node:querystring';
import { assetName, typeByName } from '@renderhall/assets';
import { newId } from '@renderhall/database';
import { plainType } from '@renderhall/mcp-files';
import { vetUrl } from '@renderhall/outbound';

/** A file that a worker is to fetch. `path` says where it stands in the arguments, and `id` outlasts its URL. */
export type RemoteFile = { path: string; url: string; id?: string; name?: string; mimeType?: string };

export const isUrl = (source: string) => /^https?:\/\//i.test(source);

/** The asset that a remote file will become. Its name leaves out the URL's query, where signatures are. */
export function assetFor(remote: RemoteFile, privateOrigins: string[]) {
  const url = vetUrl(remote.path, URL.parse(remote.url), privateOrigins);
  const name = assetName(remote.name || unescape(url.pathname.split('/').at(-1) ?? '') || url.hostname);
  const mimeType = remote.mimeType ? plainType(remote.mimeType) : typeByName(name);
  return { id: newId('ast'), name, mimeType, size: 0, pending: { url: url.href } };
}
export type RemoteAsset = ReturnType<typeof assetFor>;
