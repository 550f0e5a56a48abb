import type { ComponentChildren } from 'preact';
import { useEffect } from 'preact/hooks';
import { formatSeconds } from '../../shared/format.js';
import { Icon, type IconName } from '../../shared/icon.js';
import { Problem } from '../../shared/status.js';
import type { Live } from '../api.js';

type Children = { children?: ComponentChildren };

export function useTitle(title: string | undefined): void {
  useEffect(() => void (document.title = title ? `${title} · Renderhall` : 'Renderhall'), [title]);
}

export function Card({ title, aside, children }: Children & { title: string; aside?: ComponentChildren }) {
  return (
    <section class="card" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {aside}
      </header>
      {children}
    </section>
  );
}

export function Empty({ icon, title, children }: Children & { icon: IconName; title: string }) {
  return (
    <div class="empty">
      <Icon name={icon} />
      <strong>{title}</strong>
      {children && <p>{children}</p>}
    </div>
  );
}

/** Says that a page is loading, or that what it shows is out of date. */
export function Staleness({ live: { data, error } }: { live: Live<unknown> }) {
  if (error) return <Problem message={data ? `${error.message} What is shown may be out of date.` : error.message} />;
  return data ? null : (
    <p class="loading row muted" role="status">
      <Icon name="spinner" />
      Loading…
    </p>
  );
}

export const Back = ({ to, children }: Children & { to: string }) => (
  <a class="back" href={to}>
    <Icon name="back" />
    {children}
  </a>
);

export function Facts({ facts }: { facts: Record<string, ComponentChildren> }) {
  return (
    <dl class="facts">
      {Object.entries(facts).map(
        ([name, value]) =>
          !!value && (
            <div>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

export const formatTime = (time: string): string =>
  new Date(time).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'medium' });

export const secondsBetween = (from: string, to?: string): number =>
  ((to ? Date.parse(to) : Date.now()) - Date.parse(from)) / 1000;

export function Ago({ time }: { time: string }) {
  const seconds = secondsBetween(time);
  const unit = [86_400, 3600, 60].find((each) => seconds >= each);
  return (
    <time dateTime={time} title={formatTime(time)}>
      {unit ? `${formatSeconds(seconds - (seconds % unit))} ago` : 'just now'}
    </time>
  );
}
