import { useEffect, useRef } from 'preact/hooks';
import { Icon } from '../../shared/icon.js';
import { withQuery, type Query } from '../route.js';

type Place = { page: string; query: Query };

const TYPING_MS = 200;

/** Keeps `query` in the address as it is typed. The `/` key moves to it. */
export function Search({ page, query, label, hint }: Place & { label: string; hint: string }) {
  const input = useRef<HTMLInputElement>(null);
  const timer = useRef<number | undefined>(undefined);

  useEffect(() => {
    if (document.activeElement !== input.current) input.current!.value = query['query'] ?? '';
  }, [query['query']]);
  useEffect(() => {
    function onKey(event: KeyboardEvent) {
      if (event.key !== '/' || event.target instanceof HTMLInputElement) return;
      event.preventDefault();
      input.current!.select();
    }
    addEventListener('keydown', onKey);
    return () => (removeEventListener('keydown', onKey), clearTimeout(timer.current));
  }, []);

  function onInput() {
    clearTimeout(timer.current);
    const search = () =>
      location.replace(withQuery(page, { ...query, query: input.current!.value.trim(), cursor: undefined }));
    timer.current = setTimeout(search, TYPING_MS);
  }
  return (
    <label class="search">
      <Icon name="search" />
      <input ref={input} type="search" aria-label={label} placeholder={hint} maxLength={200} onInput={onInput} />
    </label>
  );
}

/** Links that each set the query's field `name`. */
export function Choices({
  page,
  query,
  name,
  choices,
}: Place & { name: string; choices: { value?: string; text: string; count?: number }[] }) {
  return (
    <nav class="choices" aria-label={name}>
      {choices.map(({ value, text, count }) => (
        <a href={withQuery(page, { ...query, [name]: value, cursor: undefined })} aria-current={query[name] === value}>
          {text}
          {count !== undefined && <span>{count.toLocaleString()}</span>}
        </a>
      ))}
    </nav>
  );
}

export function Pager({ page, query, nextCursor }: Place & { nextCursor?: string }) {
  if (!nextCursor && !query['cursor']) return null;
  const link = (cursor: string | undefined, text: string) => (
    <a class="button" href={withQuery(page, { ...query, cursor })} onClick={() => scrollTo(0, 0)}>
      {text}
    </a>
  );
  return (
    <nav class="pager" aria-label="Pages">
      {query['cursor'] && link(undefined, 'Newest')}
      {nextCursor && link(nextCursor, 'Older')}
    </nav>
  );
}
