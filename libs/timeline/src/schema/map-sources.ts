import { formatPath } from './parse.js';

/** Where a source stands in a request. One that `mayBeFamily` is a `fontFamily`: a font file, or else a font's name. */
export type SourceUse = { path: string; mayBeFamily: boolean };

const SOURCE_KEYS = new Set(['source', 'subtitles', 'cover', 'fontFamily', 'variants']);

/** A copy of a request with each source replaced. The request need not be valid, so a client can use this too. */
export function mapSources<T>(request: T, replace: (source: string, use: SourceUse) => string): T {
  const visit = (value: unknown, path: PropertyKey[]): unknown => {
    const key = path.at(-1);
    // Rows of variants and a model's params have names of the caller's own.
    if (path.length > 1 && (path[0] === 'variants' || path[0] === 'params')) return value;
    if (typeof value === 'string' && (SOURCE_KEYS.has(String(key)) || path[0] === 'inputs')) {
      return replace(value, { path: formatPath(path), mayBeFamily: key === 'fontFamily' });
    }
    if (typeof value !== 'object' || value === null || path.length > 8) return value;
    if (Array.isArray(value)) return value.map((item, index) => visit(item, [...path, index]));
    return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, visit(item, [...path, name])]));
  };
  return visit(request, []) as T;
}

/** The sources that a request names, each once. */
export function sourcesOf(request: unknown): string[] {
  const found = new Set<string>();
  mapSources(request, (source) => (found.add(source), source));
  return [...found];
}
