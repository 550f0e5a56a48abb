const BYTE_UNITS = ['bytes', 'kB', 'MB', 'GB', 'TB', 'PB'];

export function formatBytes(bytes: number): string {
  const rounded = Number(bytes.toPrecision(3));
  const step = Math.floor(Math.log10(Math.max(1, rounded)) / 3);
  return `${(rounded / 1000 ** step).toLocaleString()} ${BYTE_UNITS[step]}`;
}

/** Such as "0.4 s", "42 s", "3 min 5 s" or "2 h 10 min". */
export function formatSeconds(seconds: number): string {
  if (seconds < 10) return `${Number(Math.max(0, seconds).toFixed(seconds < 1 ? 2 : 1))} s`;
  const whole = Math.round(seconds);
  const parts = [
    [Math.floor(whole / 86_400), 'd'],
    [Math.floor(whole / 3600) % 24, 'h'],
    [Math.floor(whole / 60) % 60, 'min'],
    [whole % 60, 's'],
  ] as const;
  const first = parts.findIndex(([count]) => count > 0);
  const shown = parts.slice(first, first + 2).filter(([count]) => count > 0);
  return shown.map((part) => part.join(' ')).join(' ');
}

/** Less than a cent is shown in full, since a line of speech can cost that little. */
export function formatUsd(usd: number): string {
  const maximumFractionDigits = usd < 0.01 ? 6 : 2;
  return usd.toLocaleString('en-US', { style: 'currency', currency: 'USD', maximumFractionDigits });
}

export const formatPercent = (share: number): string => `${Math.round(share * 100)}%`;

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString()} ${noun}${count === 1 ? '' : 's'}`;

export const capitalize = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** Joins the facts that are known. */
export const dotted = (...facts: (string | number | false | null | undefined)[]): string =>
  facts.filter(Boolean).join(' · ');
