// The examples' pictures, as SVG. Each is drawn in a 1600x900 box, or 900x1600 when upright.

const svg = (width: number, height: number, body: string) =>
  `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" font-family="Noto Sans">${body}</svg>`;

function sky(width: number, height: number, colors: string[]): string {
  const stops = colors.map((color, n) => `<stop offset="${n / (colors.length - 1)}" stop-color="${color}"/>`);
  return `<linearGradient id="sky" x2="0" y2="1">${stops.join('')}</linearGradient><rect width="${width}" height="${height}" fill="url(#sky)"/>`;
}

function ridge(width: number, top: number, swell: number, pitch: number, color: string): string {
  const height = (x: number) => top + swell * (Math.sin(x / pitch + top) + 0.4 * Math.sin(x / (pitch * 0.37) + swell));
  const points = Array.from({ length: width / 8 + 1 }, (_, n) => `${n * 8},${height(n * 8).toFixed(1)}`);
  return `<polygon points="0,2000 ${points.join(' ')} ${width},2000" fill="${color}"/>`;
}

function towers(width: number, ground: number, color: string, seed: number): string {
  const scatter = (n: number) => Math.abs(Math.sin(n * 12.9898 + seed) * 43_758.5453) % 1;
  return Array.from({ length: width / 100 }, (_, n) => {
    const top = ground - 500 * scatter(n);
    const lit = Array.from({ length: 60 }, (_unused, pane) => pane).filter((pane) => scatter(n * 60 + pane) > 0.6);
    const panes = lit.map(
      (pane) =>
        `<rect x="${n * 100 + 14 + (pane % 3) * 26}" y="${top + 24 + Math.floor(pane / 3) * 40}" width="12" height="18"/>`,
    );
    return `<rect x="${n * 100}" y="${top}" width="92" height="1600" fill="${color}"/><g fill="#ffd98a">${panes.join('')}</g>`;
  }).join('');
}

/** A backdrop, and wider layers that drift across it, nearest last. */
export type View = { backdrop: string; layers: string[] };

export const harbour: View = {
  backdrop: svg(
    1600,
    900,
    `${sky(1600, 600, ['#27346b', '#d9667b', '#ffc879'])}<circle cx="800" cy="520" r="130" fill="#fff1c9"/>`,
  ),
  layers: [
    svg(2400, 900, ridge(2400, 570, 6, 60, '#37558f')),
    svg(
      2400,
      900,
      `<path d="M1010 650h240l-40 50h-160zM1120 640V400l120 240zM1108 640V450l-80 190z" fill="#101a38"/>${ridge(2400, 690, 10, 70, '#24407a')}`,
    ),
    svg(2400, 900, ridge(2400, 800, 16, 90, '#162b59')),
  ],
};

export const hills: View = {
  backdrop: svg(
    1600,
    900,
    `${sky(1600, 900, ['#3d8fd1', '#d7f0f5'])}<circle cx="1000" cy="220" r="80" fill="#fffbe6"/>`,
  ),
  layers: [
    svg(2400, 900, ridge(2400, 450, 80, 170, '#7fb2c4')),
    svg(2400, 900, ridge(2400, 610, 60, 220, '#3f8f7b')),
    svg(2400, 900, ridge(2400, 770, 45, 260, '#1d5c4b')),
  ],
};

export const city: View = {
  backdrop: svg(
    900,
    1600,
    `${sky(900, 1600, ['#0b1030', '#54307d', '#f08a6b'])}<circle cx="560" cy="480" r="70" fill="#f5f0dc"/>`,
  ),
  layers: [svg(1600, 1600, towers(1600, 1150, '#2c2350', 1)), svg(1600, 1600, towers(1600, 1500, '#130f2b', 2))],
};

export const dunes = svg(
  1600,
  1200,
  `${sky(1600, 800, ['#5b3a8e', '#f59e6b', '#ffe0a3'])}<circle cx="760" cy="560" r="110" fill="#fff6dd"/>` +
    ['#e08a4f', '#b9613b', '#7d3a2e'].map((color, n) => ridge(1600, 680 + n * 150, 45, 240 + n * 50, color)).join(''),
);

export const logo = svg(
  520,
  140,
  '<circle cx="70" cy="70" r="60" fill="#ffc857"/><path d="M52 38v64l54-32z" fill="#14213d"/><text x="150" y="98" font-size="78" font-weight="700" fill="#fff">Daybreak</text>',
);

export const cover = svg(
  1400,
  1400,
  `${sky(1400, 1400, ['#14213d', '#d9667b'])}<circle cx="700" cy="1000" r="260" fill="#ffc857"/>${ridge(1400, 1050, 22, 110, '#14213d')}` +
    '<text x="700" y="480" font-size="220" font-weight="700" fill="#fff" text-anchor="middle">Daybreak</text>',
);

/** A figure that sways in front of a wall. */
export const speaker: View = {
  backdrop: svg(
    1600,
    900,
    `${sky(1600, 900, ['#3b5266', '#1f2d3a'])}<rect x="1120" y="130" width="340" height="420" rx="12" fill="#a9c7d9" opacity=".5"/>`,
  ),
  layers: [
    svg(
      1700,
      900,
      '<circle cx="830" cy="340" r="140" fill="#e3b98f"/><rect x="560" y="510" width="540" height="600" rx="200" fill="#c8553d"/>',
    ),
  ],
};

const field = (y: number, label: string, value: string) =>
  `<text x="480" y="${y - 14}" font-size="24" fill="#556">${label}</text><rect x="480" y="${y}" width="640" height="63" rx="8" fill="#fff" stroke="#bbc"/>` +
  `<text x="500" y="${y + 42}" font-size="28" font-family="Noto Sans Mono">${value}</text>`;

/** A settings page, with a pointer that crosses it. */
export const screen: View = {
  backdrop: svg(
    1600,
    900,
    '<rect width="1600" height="900" fill="#f2f4f8"/><rect width="320" height="900" fill="#1c2541"/><text x="480" y="150" font-size="52" font-weight="700">Settings</text>' +
      ['Home', 'Projects', 'Settings']
        .map((item, n) => `<text x="48" y="${120 + n * 70}" font-size="30" fill="#dde">${item}</text>`)
        .join('') +
      `${field(252, 'Project', 'daybreak')}${field(387, 'Secret key', 'not-a-real-key-1234')}` +
      '<rect x="480" y="510" width="180" height="63" rx="8" fill="#2563eb"/><text x="570" y="551" font-size="28" fill="#fff" text-anchor="middle">Save</text>',
  ),
  layers: [svg(2100, 900, '<path d="M1080 535v46l12-11 9 20 9-4-9-20h17z" stroke="#fff" stroke-width="2"/>')],
};
