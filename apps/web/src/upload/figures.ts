const UNITS = ['bytes', 'kB', 'MB', 'GB', 'TB'];

export function formatBytes(bytes: number): string {
  const step = Math.floor(Math.log10(Math.max(1, bytes)) / 3);
  return `${(bytes / 1000 ** step).toLocaleString(undefined, { maximumSignificantDigits: 3 })} ${UNITS[step]}`;
}

/** Words the speed and the time left, from the first reading that it is given. */
export function paceMeter(size: number): (bytes: number) => string {
  let first: { bytes: number; at: number } | undefined;
  return (bytes) => {
    first ??= { bytes, at: performance.now() };
    const seconds = (performance.now() - first.at) / 1000;
    if (seconds < 1 || bytes <= first.bytes) return '';
    const speed = (bytes - first.bytes) / seconds;
    const left = (size - bytes) / speed;
    return `${formatBytes(speed)}/s · ${left < 90 ? `${Math.ceil(left)} s` : `${Math.round(left / 60)} min`} left`;
  };
}
