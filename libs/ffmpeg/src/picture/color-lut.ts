import type { Picture } from '@renderhall/timeline';

// ffmpeg's scaler can do this too, but spends seconds building its table at every start, and segments start often.

type Rgb = [number, number, number];

const SIZE = 33;
const GAMMA = 2.4;
/** HDR's paper white and its usual peak, in nits (ITU-R BT.2408). */
const WHITE_NITS = 203;
const PEAK_NITS = 1000;
/** Below this share of white, light is left as it is. Above it, highlights roll off towards the peak. */
const KNEE = 0.5;

/** Linear light in these primaries to linear light in BT.709's. */
const TO_BT709: Record<string, [Rgb, Rgb, Rgb]> = {
  bt2020: [
    [1.6605, -0.5876, -0.0728],
    [-0.1246, 1.1329, -0.0083],
    [-0.0182, -0.1006, 1.1187],
  ],
  smpte432: [
    [1.2249, -0.2249, 0],
    [-0.042, 1.042, 0],
    [-0.0196, -0.0786, 1.0982],
  ],
};

const each = (rgb: Rgb, change: (value: number) => number) => rgb.map(change) as Rgb;
const dot = (a: Rgb, b: Rgb) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** Signal to light, where 1 is paper white (ITU-R BT.2100). */
const HDR: Record<string, (signal: Rgb) => Rgb> = {
  smpte2084: (signal) =>
    each(signal, (value) => {
      const power = value ** (1 / 78.84375);
      return (
        ((Math.max(0, power - 0.8359375) / (18.8515625 - 18.6875 * power)) ** (1 / 0.1593017578125) * 10_000) /
        WHITE_NITS
      );
    }),
  'arib-std-b67': (signal) => {
    const scene = each(signal, (v) =>
      v <= 0.5 ? (v * v) / 3 : (Math.exp((v - 0.55991073) / 0.17883277) + 0.28466892) / 12,
    );
    const gain = (dot(scene, [0.2627, 0.678, 0.0593]) ** 0.2 * PEAK_NITS) / WHITE_NITS;
    return each(scene, (value) => value * gain);
  },
};

/** Scales all three channels alike, so that a bright colour keeps its hue. */
function rollOff(light: Rgb): Rgb {
  const brightest = Math.max(...light);
  if (brightest <= KNEE) return light;
  const [over, most] = [(brightest - KNEE) / (1 - KNEE), (PEAK_NITS / WHITE_NITS - KNEE) / (1 - KNEE)];
  const mapped = KNEE + (1 - KNEE) * Math.min(1, (over * (1 + over / most ** 2)) / (1 + over));
  return each(light, (value) => (value * mapped) / brightest);
}

const made = new Map<string, string>();

/** A .cube table that takes HDR or wide-gamut colour to BT.709. Ordinary colour needs none. */
export function lutFor({ primaries, transfer }: Picture['color']): string | undefined {
  const toLight = HDR[transfer];
  const matrix = TO_BT709[toLight && primaries === 'unknown' ? 'bt2020' : primaries];
  if (!toLight && !matrix) return undefined;
  const key = `${primaries} ${transfer}`;
  const table =
    made.get(key) ??
    tabulate((signal) => {
      const light = toLight?.(signal) ?? each(signal, (value) => value ** GAMMA);
      const inGamut = each((matrix?.map((row) => dot(row, light)) ?? light) as Rgb, (value) => Math.max(0, value));
      return each(toLight ? rollOff(inGamut) : inGamut, (value) => Math.min(1, value) ** (1 / GAMMA));
    });
  made.set(key, table);
  return table;
}

function tabulate(convert: (signal: Rgb) => Rgb): string {
  const rows = Array.from({ length: SIZE ** 3 }, (_, index) => {
    const signal = each([1, SIZE, SIZE ** 2], (stride) => (Math.floor(index / stride) % SIZE) / (SIZE - 1));
    return convert(signal)
      .map((value) => value.toFixed(4))
      .join(' ');
  });
  return `LUT_3D_SIZE ${SIZE}\n${rows.join('\n')}\n`;
}
