import { createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Config } from '@renderhall/config';
import { probe, subfolder, unreadable, type Workspace } from '@renderhall/ffmpeg';
import type { Adapter } from '@renderhall/providers';
import { fileTypeFromFile } from 'file-type';
import { bodyOf } from '../imports/imports.js';
import { openUrl } from '../imports/open-url.js';
import type { FinishedFile } from '../publisher.js';
import { factsOf } from '../steps/prepare.js';

/** Downloads one of a model's results, with no key, and judges it by its content like any other file. */
export async function fetchResult(
  url: string,
  stem: string,
  adapter: Adapter,
  config: Config,
  parent: Workspace,
): Promise<FinishedFile> {
  const workspace = await subfolder(parent);
  const [name, path] = [`${adapter.name}’s result`, join(workspace.dir, 'result')];
  const response = await openUrl(name, url, [...config.privateOrigins, new URL(adapter.url).origin], workspace.signal);
  await pipeline(bodyOf(name, response, config.limits.fileBytes), createWriteStream(path));
  const { media } = await probe({ name, location: path }, config.limits, workspace);
  const type = await fileTypeFromFile(path);
  if (!type) throw unreadable(name, 'its format has no known name.');
  return {
    path,
    name: `${stem}.${type.ext}`,
    mimeType: type.mime.split(';')[0]!,
    facts: factsOf(media),
    download: true,
  };
}
