import { readFileSync, writeFileSync } from 'node:fs';
import { expect, it } from '@jest/globals';
import { SECTIONS, Settings } from './settings.js';

const INTRO = `# Settings

Every setting of the API and the workers, generated from the schema by \`npm run docs\`. They are environment variables, and a bad value stops the start. Give the API and every worker the same ones. An empty value counts as unset.

The [local stack](running.md#settings-of-the-local-stack) and [compose](deploying.md#settings) fill in those that are required, and have a few of their own.`;

function defaultOf(schema) {
  const { success, data } = schema.safeParse(undefined);
  return !success ? 'required' : data ? `\`${data}\`` : '';
}

function section([title, { shape }]) {
  const rows = Object.entries(shape).map(
    ([name, field]) => `| \`${name}\` | ${defaultOf(field)} | ${field.description} |`,
  );
  return [`## ${title}`, '', '| Setting | Default | Meaning |', '| --- | --- | --- |', ...rows].join('\n');
}

it('docs/settings.md is what the schema gives, and has every setting', () => {
  const page = `${[INTRO, ...Object.entries(SECTIONS).map(section)].join('\n\n')}\n`;
  if (process.env.WRITE_DOCS) writeFileSync('docs/settings.md', page);
  expect(readFileSync('docs/settings.md', 'utf8')).toBe(page);
  expect(Object.keys(Settings.shape).filter((name) => !page.includes(`| \`${name}\` |`))).toEqual([]);
  expect(page).not.toContain('undefined');
});
