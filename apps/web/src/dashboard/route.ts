import { useEffect, useState } from 'preact/hooks';

export type Query = Record<string, string | undefined>;
export type Route = { section: string; id?: string; query: Query };

/** The place is kept after the `#`, such as `#/jobs?state=failed`, so that any view can be linked to. */
export function useRoute(): Route {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = () => setHash(location.hash);
    addEventListener('hashchange', follow);
    return () => removeEventListener('hashchange', follow);
  }, []);
  const [, section = '', id, search] = /^#\/(\w*)(?:\/(\w+))?(?:\?(.*))?$/.exec(hash) ?? [];
  return { section, id, query: Object.fromEntries(new URLSearchParams(search)) };
}

export function withQuery(path: string, query: Query): string {
  const search = new URLSearchParams(Object.entries(query).flatMap(([name, value]) => (value ? [[name, value]] : [])));
  return search.size > 0 ? `${path}?${search}` : path;
}
