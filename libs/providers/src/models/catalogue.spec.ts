import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, it } from '@jest/globals';
import { readCatalogue } from './catalogue.js';

const folder = mkdtempSync(join(tmpdir(), 'catalogue-'));
afterAll(() => rmSync(folder, { recursive: true }));

function read(content) {
  writeFileSync(
    join(folder, 'models.json'),
    typeof content === 'string' ? content : JSON.stringify({ models: [content] }),
  );
  return readCatalogue(join(folder, 'models.json'));
}
const ENTRY = { id: 'own', kind: 'video', provider: 'fal', model: 'fal-ai/own', request: { prompt: '{{prompt}}' } };

it('takes the catalogue in the docs, beside the built-in models', () => {
  const [, example] = /```jsonc\n([^]*?)```/.exec(readFileSync('docs/generation.md', 'utf8'));
  expect(read(`\ufeff${example}`).map(({ id }) => id)).toEqual(expect.arrayContaining(['veo', 'my-workflow', 'lyria']));
  expect(read(ENTRY).map(({ id }) => id)).toEqual(['own']);
});

it.each([
  ['{\n"models": [\n{} {}]}', 'models.json:3 is not valid JSON'],
  [{ ...ENTRY, price: { usd: 1, per: 'second' } }, 'needs a duration param with a default'],
  [{ ...ENTRY, params: { duration: { default: 5 } } }, 'request does not use {{duration}}'],
  [{ ...ENTRY, request: { text: '{{promt}}' } }, '{{promt}}, which is no input or param'],
])('names the mistake in %j', (content, message) => expect(() => read(content)).toThrow(message));
