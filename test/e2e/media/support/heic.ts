import { readFileSync } from 'node:fs';

// ffmpeg writes no HEIC, so these wrap HEVC frames as a phone does (ISO/IEC 23008-12).

const int =
  (size) =>
  (...values) =>
    Buffer.concat(values.map((value) => Buffer.from(value.toString(16).padStart(size * 2, '0'), 'hex')));
const [u8, u16, u32] = [1, 2, 4].map(int);

function box(type, ...parts) {
  const body = Buffer.concat(parts.map((part) => Buffer.from(part)));
  return Buffer.concat([u32(body.length + 8), Buffer.from(type), body]);
}

function boxIn(path, type) {
  const mp4 = readFileSync(path);
  const start = mp4.indexOf(type) - 4;
  return mp4.subarray(start, start + mp4.readUInt32BE(start));
}

/** `frames` are one-frame MP4s. With `grid`, they are a row of tiles, cut to its size and turned anticlockwise. */
export function heic(frames: string[], tile: number[], grid?: { size: number[]; quarterTurns: number }): Buffer {
  const items = frames.map((path) => ({ type: 'hvc1', data: boxIn(path, 'mdat').subarray(8), properties: [0x81, 2] }));
  const tileIds = items.map((_, index) => index + 1);
  const layout = grid && Buffer.concat([u8(0, 0, 0, frames.length - 1), u16(...grid.size)]);
  if (grid) items.push({ type: 'grid', data: layout, properties: [3, 0x84] });
  const properties = [boxIn(frames[0], 'hvcC'), box('ispe', u32(0, ...tile))];
  if (grid) properties.push(box('ispe', u32(0, ...grid.size)), box('irot', u8(grid.quarterTurns)));

  const head = (offset) => {
    const places = items.map(({ data }, index) =>
      Buffer.concat([u16(index + 1, 0, 1), u32((offset += data.length) - data.length, data.length)]),
    );
    const names = items.map(({ type }, index) => box('infe', u8(2, 0, 0, 0), u16(index + 1, 0), type, u8(0)));
    const uses = items.map((item, index) =>
      Buffer.concat([u16(index + 1), u8(item.properties.length, ...item.properties)]),
    );
    const meta = [
      box('hdlr', u32(0, 0), 'pict', u32(0, 0, 0), u8(0)),
      box('pitm', u32(0), u16(items.length)),
      box('iloc', u32(0), u8(0x44, 0), u16(items.length), ...places),
      box('iinf', u32(0), u16(items.length), ...names),
      ...(grid ? [box('iref', u32(0), box('dimg', u16(items.length, tileIds.length, ...tileIds)))] : []),
      box('iprp', box('ipco', ...properties), box('ipma', u32(0, items.length), ...uses)),
    ];
    return Buffer.concat([box('ftyp', 'heic', u32(0), 'mif1heic'), box('meta', u32(0), ...meta)]);
  };
  return Buffer.concat([head(head(0).length + 8), box('mdat', ...items.map(({ data }) => data))]);
}
