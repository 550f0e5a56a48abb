import { AppError } from '@renderhall/errors';
import {
  ASSET_COLUMN,
  columnsIn,
  fill,
  mapSources,
  type JobRequest,
  type RenderRequest,
  type SourceUse,
} from '@renderhall/timeline';

/** Of rows times sources with placeholders. Each is looked up before the job is accepted. */
const MAX_CELLS = 20_000;

type Replace = (source: string, use: SourceUse) => string;

/**
 * As `mapSources`, for a request that may have variants. A source with placeholders names another file in each row,
 * so it becomes a column of its own. A cell that `replace` refuses is left, to fail its own row and no other.
 */
export function mapJobSources<Job extends JobRequest>(job: Job, replace: Replace): Job {
  const variants = job.tool === 'render' ? job.request.variants : undefined;
  const columns = new Map<string, { name: string; use: SourceUse }>();
  const request = mapSources(job.request, (source, use) => {
    if (variants === undefined || use.path === 'variants' || columnsIn(source).length === 0)
      return replace(source, use);
    if (typeof variants === 'string') return source;
    if (!columns.has(source)) columns.set(source, { name: `${ASSET_COLUMN}${columns.size + 1}`, use });
    return `{{${columns.get(source)?.name}}}`;
  });
  if (!Array.isArray(variants)) return { ...job, request };
  if (variants.length * columns.size > MAX_CELLS) {
    const problem = `The variants name ${variants.length * columns.size} sources in all, and the limit is ${MAX_CELLS}.`;
    throw new AppError('LIMIT_EXCEEDED', `${problem} Render them in parts.`);
  }

  const replaceCell: Replace = (source, use) => {
    try {
      return source && replace(source, use);
    } catch (error) {
      if (error instanceof AppError) return source;
      throw error;
    }
  };
  const rows = variants.map((row) => {
    const cells = [...columns].map(
      ([template, { name, use }]) => [name, replaceCell(fill(template, row), use)] as const,
    );
    return { ...row, ...Object.fromEntries(cells) };
  });
  return { ...job, request: { ...(request as RenderRequest), variants: rows } };
}
