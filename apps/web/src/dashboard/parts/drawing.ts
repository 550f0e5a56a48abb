import { useLayoutEffect, useRef, useState } from 'preact/hooks';

/** An element's width in pixels, so that a chart is drawn at its real size and its text is never scaled. */
export function useWidth() {
  const ref = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(entry!.contentRect.width));
    observer.observe(ref.current!);
    return () => observer.disconnect();
  }, []);
  return [ref, width] as const;
}

/** Which of a chart's `count` marks is picked, and the handlers that let the arrow keys, Home and End move it. */
export function usePick(count: number) {
  const [picked, pick] = useState<number>();
  function onKeyDown(event: KeyboardEvent) {
    const moves: Record<string, number> = {
      ArrowLeft: (picked ?? count) - 1,
      ArrowRight: (picked ?? -1) + 1,
      Home: 0,
      End: count,
    };
    const next = moves[event.key];
    if (next === undefined) return;
    event.preventDefault();
    pick(Math.max(0, Math.min(count - 1, next)));
  }
  return [picked, pick, { tabIndex: 0, onKeyDown, onBlur: () => pick(undefined) }] as const;
}

/** The smallest of 1, 2, 5, 10, 20… times a power of ten that is at least `least`. */
export function roundUp(least: number): number {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((each) => each * power >= least) ?? 10);
}
