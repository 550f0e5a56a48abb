import { MOST } from '@renderhall/timeline';
import { overLimit, oversizeIn, unreadable } from '../faults.js';
import { sourceInput, type Located } from '../input.js';
import type { Workspace } from '../run.js';
import { readHeader, type Header } from './header.js';
import { scanPackets, type Scan } from './packets.js';

export type PixelLimits = { videoPixels: number; stillPixels: number };

/** A file's header and its packets. What is too large is refused as soon as ffprobe meets it. */
export function read(file: Located, limits: PixelLimits, workspace: Workspace): Promise<[Header, Scan]> {
  const { name } = file;
  // ffprobe decodes a frame of many formats to learn their size.
  const input = sourceInput(file, ['-max_pixels', String(Math.max(limits.stillPixels, limits.videoPixels))]);
  const onLog = (line: string) => {
    const size = oversizeIn(line);
    if (size)
      throw overLimit(
        name,
        `is ${size}`,
        `${limits.stillPixels} pixels for a still, and ${limits.videoPixels} for video`,
      );
    if (line.includes('exceeds max_streams')) throw overLimit(name, 'has too many streams', MOST.streams);
    if (line.includes('Skipped opening external track')) {
      throw unreadable(name, 'it only refers to media in other files. Export it as a self-contained file.');
    }
  };
  const onOverLimit = () => {
    throw overLimit(name, 'has too many frames', `${MOST.packets} packets and ${MOST.keyframes} keyframes`);
  };
  return Promise.all([readHeader(input, workspace, onLog), scanPackets(input, workspace, { onLog, onOverLimit })]);
}
