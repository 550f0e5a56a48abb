import type { IncomingHttpHeaders } from 'node:http';
import { combineRanges, parse } from 'range-parser';

const MALFORMED = 1;

export type Selection = { status: 200 | 206; start: number; length: number } | { status: 304 | 412 | 416 };

/** Which bytes a GET asks for, after its conditions, in the order of RFC 9110. */
export function selectBytes(headers: IncomingHttpHeaders, etag: string, size: number): Selection {
  const { 'if-match': ifMatch, 'if-none-match': ifNoneMatch, 'if-range': ifRange = etag, range } = headers;
  const names = (list: string) => list.split(',').some((tag) => ['*', etag].includes(tag.trim()));
  if (ifMatch !== undefined && !names(ifMatch)) return { status: 412 };
  if (ifNoneMatch !== undefined && names(ifNoneMatch.replaceAll('W/', ''))) return { status: 304 };

  const whole = { status: 200, start: 0, length: size } as const;
  if (range === undefined || ifRange !== etag) return whole;
  const { code, type, ranges } = parse(size, range);
  if (type !== 'bytes' || code & MALFORMED) return whole;

  const [only, ...others] = combineRanges(ranges);
  if (!only) return { status: 416 };
  // A server may ignore Range, and no player needs a multipart answer.
  return others.length > 0 ? whole : { status: 206, start: only.start, length: only.end - only.start + 1 };
}
