export const MAX_DEPTH = 64;
export const MAX_VALUES = 250_000;

const [QUOTE, BACKSLASH, COMMA, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\,[]{}');

/**
 * How deep a JSON text nests, and how many items and members it has. An empty list or object counts as having one.
 * It is measured unparsed, because a few megabytes of brackets take seconds and gigabytes to parse.
 */
export function shapeOf(json: Uint8Array): { depth: number; values: number } {
  let [level, depth, values, inString] = [0, 0, 0, false];
  for (let at = 0; at < json.length; at++) {
    const byte = json[at];
    if (byte === QUOTE) inString = !inString;
    else if (inString) at += byte === BACKSLASH ? 1 : 0;
    else if (byte === COMMA) values++;
    else if (byte === CLOSE_LIST || byte === CLOSE_OBJECT) level--;
    else if (byte === OPEN_LIST || byte === OPEN_OBJECT) {
      depth = Math.max(depth, ++level);
      values++;
    }
  }
  return { depth, values };
}
