import { AppError } from '@renderhall/errors';
import { z } from 'zod';

const PAGE_SIZE = 25;

export const Cursor = z.string().max(200).optional().describe('The nextCursor of the page before.');

/** The query for one page, newest first. The cursor holds a position, so it survives its own row's deletion. */
export function pageAfter(cursor: string | undefined) {
  const orderBy = [{ createdAt: 'desc' as const }, { id: 'desc' as const }];
  if (!cursor) return { where: {}, orderBy, take: PAGE_SIZE + 1 };

  const [, time, id] = /^(\d{1,14})-(\w+)$/.exec(cursor) ?? [];
  if (!id)
    throw new AppError('INVALID_ARGUMENT', 'cursor is not a nextCursor from this tool. Leave it out to start again.');
  const createdAt = new Date(Number(time));
  const where = { createdAt: { lte: createdAt }, NOT: { createdAt, id: { gte: id } } };
  return { where, orderBy, take: PAGE_SIZE + 1 };
}

export function cutPage<Row extends { id: string; createdAt: Date }>(found: Row[]) {
  const rows = found.slice(0, PAGE_SIZE);
  const last = found.length > PAGE_SIZE ? rows.at(-1) : undefined;
  return { rows, nextCursor: last && `${last.createdAt.getTime()}-${last.id}` };
}
