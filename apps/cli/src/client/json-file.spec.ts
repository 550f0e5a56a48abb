import { afterAll, expect, it } from '@jest/globals';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readJsonFile } from './json-file.js';

const folder = mkdtempSync(join(tmpdir(), 'json-file-'));
afterAll(() => rmSync(folder, { recursive: true }));

function read(content: string | Buffer) {
  writeFileSync(join(folder, 'edit.json'), content);
  return readJsonFile(join(folder, 'edit.json'));
}

const text = '{\r\n  "text": "Café"\r\n}\r\n';

it.each([
  ['a byte order mark', `\uFEFF${text}`],
  ['UTF-16LE', Buffer.from(`\uFEFF${text}`, 'utf16le')],
  ['UTF-16BE', Buffer.from(`\uFEFF${text}`, 'utf16le').swap16()],
  ['a comment and a trailing comma', '// Draft\n{ "text": "Café", }'],
])('reads a file with %s', async (_, content) => {
  expect(await read(content)).toEqual({ text: 'Café' });
});

it.each([
  ['{\r\n  "a": 1\r\n  "b": 2\r\n}', 'edit.json:3:3: this is not valid JSON: comma expected.'],
  ['{\n  "a": red\n}', 'edit.json:2:8: this is not valid JSON'],
  ['['.repeat(1e5), 'edit.json is nested too deeply'],
  ['', 'edit.json:1:1: this is not valid JSON: value expected.'],
  [Buffer.from(text, 'latin1'), 'edit.json:2:15: this is not UTF-8.'],
])('names the line of a mistake (%#)', async (content, message) => {
  await expect(read(content)).rejects.toThrow(message);
});
