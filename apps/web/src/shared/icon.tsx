const RING = 'M8 1.75a6.25 6.25 0 1 0 0 12.5a6.25 6.25 0 0 0 0-12.5';

const PATHS = {
  check: `${RING}M5.4 8.2l1.8 1.8l3.4-3.8`,
  cross: `${RING}M5.9 5.9l4.2 4.2m0-4.2l-4.2 4.2`,
  clock: `${RING}M8 4.8V8l2 1.5`,
  barred: `${RING}M5.3 8h5.4`,
  pause: `${RING}M6.5 6v4m3-4v4`,
  spinner: 'M8 1.75A6.25 6.25 0 1 1 1.75 8',
  warning: 'M8 2.2l6.3 11.3H1.7zM8 6.6v3m0 1.9v.1',
  download: 'M8 2.5v8M4.8 7.5L8 10.7l3.2-3.2M2.8 13.5h10.4',
  upload: 'M8 10.7v-8M4.8 5.7L8 2.5l3.2 3.2M2.8 13.5h10.4',
  search: 'M7 2.5a4.5 4.5 0 1 0 0 9a4.5 4.5 0 0 0 0-9M10.4 10.4l3.3 3.3',
  back: 'M9.8 3.5L5.3 8l4.5 4.5',
  plus: 'M8 3.5v9M3.5 8h9',
};
export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class={name === 'spinner' ? 'icon spins' : 'icon'} viewBox="0 0 16 16" aria-hidden="true">
      <path
        d={PATHS[name]}
        fill="none"
        stroke="currentColor"
        stroke-width="1.5"
        stroke-linecap="round"
        stroke-linejoin="round"
      />
    </svg>
  );
}
