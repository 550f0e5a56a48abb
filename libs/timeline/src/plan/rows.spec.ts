import { expect, it } from '@jest/globals';
import { stringify } from 'csv-stringify/sync';
import * as fc from 'fast-check';
import { Variants } from '../schema/variants.js';
import { fuzz, jumbleOf, unlessRefused } from '../testing/fuzz.js';
import { LIMITS } from '../testing/sources.js';
import { rowsOfCsv } from './csv.js';
import { variantsOf } from './rows.js';

const ROWS = [
  { name: 'Ada, Countess', price: '1,50' },
  { name: 'Bo', price: '' },
];

it.each([
  'name,price\n"Ada, Countess","1,50"\nBo,',
  'name;price\r\nAda, Countess;1,50\r\nBo\r\n;\r\n\r\n',
  'Table 1, spring\n\n"name";price\nAda, Countess;1,50\nBo;',
  '```csv\r\nname;price\r\nAda, Countess;1,50\r\nBo;\r\n```\r\n',
  'sep=|\r\nname|price\r\nAda, Countess|1,50\r\nBo|',
  '\n name \tprice\t\t\rAda, Countess\t1,50\t\t\rBo\t\t\t',
])('reads %j', (csv) => expect(rowsOfCsv('rows.csv', csv, ['name'])).toEqual(ROWS));

it.each([
  ['name,name\na,b', 'two columns named "name"'],
  ['name,price\nAda, Countess,2', 'Row 1 of rows.csv has more cells'],
  ['name\n"Ada', 'not valid CSV'],
  ['name,price\n', 'has no rows'],
])('refuses %j', (csv, message) => expect(() => rowsOfCsv('rows.csv', csv, ['name'])).toThrow(message));

it('reads back any cells that were written with any delimiter', async () => {
  const cell = fc.stringMatching(/^[a-zé][a-z,;\t"\n {}=]{0,8}[a-z]$/);
  await fuzz(
    fc.property(
      fc.array(fc.record({ a: cell, b: cell }), { minLength: 1 }),
      fc.constantFrom(',', ';', '\t'),
      (rows, delimiter) => {
        expect(rowsOfCsv('rows.csv', stringify(rows, { header: true, delimiter }), ['a'])).toEqual(
          rows.map((row) => ({ ...row })),
        );
      },
    ),
  );
});

it('fills a row in once, leaves out its blank layers, and gives its outputs names of their own', () => {
  const layers = [{ text: '{{ name }} for {{price}}' }, { text: '{{price}}' }];
  const template = { timeline: { scenes: [{ layers }] }, outputs: [{ name: '{{name}}' }, { format: 'jpg' as const }] };
  const rows = [
    { name: '{{price}}', price: '' },
    { name: 'a/b.mp3', price: '2' },
    { name: 'A/B.mp3', price: '3' },
  ];
  const [first, second] = [0, 1].map((index) => variantsOf(template, rows, LIMITS)(index).request as any);
  expect(first.timeline.scenes[0].layers).toEqual([{ text: '{{price}} for ' }]);
  expect(second.outputs).toEqual([
    { name: 'a-b-mp3-2', format: 'mp4' },
    { name: 'render-2-2', format: 'jpg' },
  ]);
});

it('gives any text rows that can be stored and names of their own, or a refusal', async () => {
  const template = { timeline: { scenes: [{ layers: [{ text: '{{a}}' }] }] }, outputs: [{ name: '{{a}}' }] };
  const body = jumbleOf(
    ',',
    ';',
    '\t',
    '"',
    '\n',
    '\r\n',
    ' ',
    'a',
    'A',
    '-1',
    '-2',
    '{{a}}',
    '/',
    '.mp3',
    '.mp4',
    '__proto__',
  );
  await fuzz(
    fc.property(fc.constantFrom('', 'a\n', 'a;b\n', 'sep=', 'sep=;\na'), body, (head, rest) => {
      const rows = unlessRefused(() => rowsOfCsv('rows.csv', (head + rest).replaceAll('\0', ''), ['a']));
      if (!rows) return;
      expect(Variants.safeParse(rows).error).toBeUndefined();
      const variantAt = variantsOf(template, rows, LIMITS);
      const names = rows.flatMap(
        (_, index) => unlessRefused(() => variantAt(index).request.outputs[0].name.toLowerCase()) ?? [],
      );
      expect(names).toEqual([...new Set(names)]);
    }),
  );
});

it('numbers a name that is the same as another row’s numbered one', () => {
  const rows = ['Bo', 'Bo', 'Bo-1'].map((a) => ({ a }));
  const variantAt = variantsOf({ timeline: { scenes: [{}] }, outputs: [{ name: '{{a}}' }] }, rows, LIMITS);
  expect(rows.map((_, index) => variantAt(index).request.outputs[0].name)).toEqual(['Bo-1', 'Bo-2', 'Bo-1-3']);
});
