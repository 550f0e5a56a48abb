import { existsSync, globSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from '@jest/globals';

const read = (path) => readFileSync(path, 'utf8');

it('docs/guarantees.md names only tests that exist', () => {
  const named = [...read('docs/guarantees.md').matchAll(/^- `(\S+)`: (.+)/gm)];
  expect(named.length).toBeGreaterThan(16);
  expect(named.filter(([, file, title]) => !read(file).includes(`'${title}`)).map(([line]) => line)).toEqual([]);
});

it('every link in the docs leads to a file, and to a heading if it names one', () => {
  const anchorsOf = (path) =>
    [...read(path).matchAll(/^#+ (.+)/gm)].map(([, heading]) =>
      heading
        .toLowerCase()
        .replaceAll(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = globSync(['*.md', 'docs/*.md', 'libs/*/README.md']).flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)].flatMap(([link, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      return existsSync(target) && (!anchor || anchorsOf(target).includes(anchor)) ? [] : `${page} ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});
