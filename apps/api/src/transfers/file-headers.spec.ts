import { validateHeaderValue } from 'node:http';
import { expect, it } from '@jest/globals';
import { assetName } from '@renderhall/assets';
import { parse } from 'content-disposition';
import * as fc from 'fast-check';
import { fileHeaders } from './file-headers.js';

it('any name survives, in headers that Node will send', async () => {
  const unit = fc.constantFrom(...'a."\';,=%\\ \r\n\0é漢'.split(''), '😀', '%41', '\ud800');
  await fc.assert(
    fc.property(fc.string({ unit, minLength: 1 }).map(assetName), (name) => {
      const headers = fileHeaders({ name, mimeType: 'video/mp4' }, true);
      for (const [header, value] of Object.entries(headers)) validateHeaderValue(header, value);
      const { type, parameters } = parse(headers['content-disposition']);
      expect([type, parameters.filename]).toEqual(['inline', name]);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

it('no claimed type becomes one that a browser would run', async () => {
  const unit = fc.constantFrom('image/', 'text/', 'video/', 'svg', '+xml', 'html', 'plain', 'png', ',', ';', ' ', '\n');
  await fc.assert(
    fc.property(fc.string({ unit, maxLength: 5 }), (mimeType) => {
      expect(fileHeaders({ name: 'a', mimeType }, true)['content-type']).toMatch(
        /^((image|video)\/\w+|text\/plain|application\/octet-stream)$/,
      );
    }),
    { seed: 1, numRuns: 2000 },
  );
});
