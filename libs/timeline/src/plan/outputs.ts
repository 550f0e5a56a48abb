import { MOST, type Limits } from '../limits.js';
import type { Size } from '../media.js';
import { FORMATS, type Format, type Output, type Quality } from '../schema/output.js';
import { even } from './geometry.js';
import { refuse, refuseOverLimit } from './refuse.js';

/** The shorter sides of a ladder's rungs. It has the output's own size and up to three below that. */
const RUNGS = [1080, 720, 480, 360];

export type Target = Output & { path: string; format: Format; name: string; quality: Quality; sizes: Size[] };

const extensionOf = (format: Format) => FORMATS[format].extension ?? format;

function formatInName(name = ''): Format | undefined {
  const extension = /\.(\w+)$/.exec(name)?.[1]?.toLowerCase().replace('jpeg', 'jpg');
  return (Object.keys(FORMATS) as Format[]).find((format) => extensionOf(format) === extension);
}

export const formatOf = (output: Output, usual: Format = 'mp4'): Format =>
  output.format ?? formatInName(output.name) ?? usual;

export const spokenOutputs = ({ outputs = [{}] }: { outputs?: Output[] }) =>
  outputs.map((output) => ({ ...output, format: formatOf(output, 'mp3') }));

export function checkOutputs(outputs: Output[], limits: Limits): void {
  outputs.forEach((output, index) => {
    const path = `outputs[${index}]`;
    const format = formatOf(output);
    const named = formatInName(output.name) ?? format;
    if (named !== format)
      refuse(`${path}.name ends in .${extensionOf(named)}, but its format is ${format}. Change one.`);
    if (!FORMATS[format].picture && (output.width || output.height)) {
      refuse(`${path} has a size, but ${format} has no picture. Remove width and height.`);
    }
    if (output.at !== undefined && format !== 'jpg') refuse(`${path}.at is only for jpg. Remove it.`);
    if (output.width && output.height) checkSize({ width: output.width, height: output.height }, path, limits);
    const twin = output.name ? outputs.findIndex((other) => other.name === output.name) : index;
    if (twin < index && formatOf(outputs[twin] ?? {}) === format) {
      refuse(`${path}.name is the same as outputs[${twin}].name. Give each its own.`);
    }
  });
}

export function checkSize({ width, height }: Size, path: string, limits: Limits): void {
  const isLong = Math.max(width, height) > MOST.sidePixels;
  if (!isLong && width * height <= limits.videoPixels) return;
  const limit = isLong ? `${MOST.sidePixels} pixels a side` : `${limits.videoPixels} pixels`;
  refuseOverLimit(`${path} is ${width}x${height}, and the limit is ${limit}. Make it smaller.`);
}

/** One side alone keeps the shape of `base`. */
export function resize(base: Size, { width, height }: Partial<Size>): Size {
  const scale = width ? width / base.width : height ? height / base.height : 1;
  // Rounding first makes 1920x1080 at height 480 the 852 that a hair under 853.34 would be, and never one less.
  return {
    width: even(width ?? Math.round(base.width * scale)),
    height: even(height ?? Math.round(base.height * scale)),
  };
}

/** Fills in each output's format, name and sizes. */
export function resolveOutputs(outputs: Output[], canvas: Size, stem: string, limits: Limits): Target[] {
  const taken = new Set(outputs.flatMap((output) => (output.name ? [fileName(output.name, formatOf(output))] : [])));
  return outputs.map((output, index) => {
    const path = `outputs[${index}]`;
    const format = formatOf(output);
    const size = resize(canvas, output);
    const sizes = !FORMATS[format].picture ? [] : format === 'hls' ? ladder(size) : [size];
    if (sizes.length > 0) checkSize(size, path, limits);
    const isOnly = outputs.filter((other) => formatOf(other) === format).length === 1;
    const stems = [...(isOnly ? [stem] : []), ...(sizes[0] ? [`${stem}-${size.width}x${size.height}`] : [])];
    const free = stems.map((each) => fileName(each, format)).find((name) => !taken.has(name));
    const name = output.name ? fileName(output.name, format) : (free ?? fileName(`${stem}-${index + 1}`, format));
    taken.add(name);
    return { ...output, path, format, name, quality: output.quality ?? 'standard', sizes };
  });
}

function fileName(name: string, format: Format): string {
  return formatInName(name) === format ? name : `${name}.${extensionOf(format)}`;
}

function ladder(top: Size): Size[] {
  const shorter = Math.min(top.width, top.height);
  const lower = RUNGS.filter((rung) => rung <= shorter * 0.8).slice(-3);
  return [top, ...lower.map((rung) => resize(top, top.width < top.height ? { width: rung } : { height: rung }))];
}
