import { UNKNOWN_TYPE } from '@renderhall/mcp-files';
import { lookup } from 'mime-types';

/** What an upload is called when nobody has named it. */
export const UNNAMED = 'upload';

/** A sender's name for a file, as Postgres can hold it and a message can show it. */
export function assetName(name: string): string {
  return name
    .slice(-255)
    .toWellFormed()
    .replace(/\p{Cc}/gu, ' ');
}

export const typeByName = (name: string): string => lookup(name) || UNKNOWN_TYPE;
