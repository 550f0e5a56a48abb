import { expect, it } from '@jest/globals';
import * as fc from 'fast-check';
import { Links } from './links.js';
import { assetName } from './names.js';
import { Tickets } from './tickets.js';

const config = { api: { secret: 's'.repeat(32), publicUrl: 'https://render.example/base' } };
const tickets = new Tickets(config);
const ID = `ast_${'0'.repeat(32)}`;
const inAnHour = new Date(Date.now() + 3600_000);

it('a ticket works for its purpose, under its secret, until it expires', () => {
  const ticket = tickets.issue('download', ID, inAnHour);
  expect(tickets.redeem('download', ticket)).toBe(ID);
  expect(tickets.redeem('upload', ticket)).toBeUndefined();
  expect(new Tickets({ api: { secret: 'another' } }).redeem('download', ticket)).toBeUndefined();
  expect(tickets.redeem('download', tickets.issue('download', ID, new Date(Date.now() - 1)))).toBeUndefined();
});

it('a ticket with any change opens nothing', async () => {
  const ticket = tickets.issue('download', ID, inAnHour);
  const insert = fc.oneof(fc.constantFrom('', '.', '0', '=', ' ', 'e9', '\ud800'), fc.string({ unit: 'binary' }));
  await fc.assert(
    fc.property(fc.nat(ticket.length), fc.nat(12), insert, (at, cut, text) => {
      const changed = ticket.slice(0, at) + text + ticket.slice(at + cut);
      expect(tickets.redeem('download', changed)).toBe(changed === ticket ? ID : undefined);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

it('a link keeps its ticket and one last segment, whatever the file is called', async () => {
  const unit = fc.constantFrom(...'./\\?#% \0\na'.split(''), '😀', '\ud800', '%2e');
  await fc.assert(
    fc.property(fc.string({ unit, maxLength: 300, size: 'medium' }), (name) => {
      const { url } = new Links(config, tickets).link({ id: ID, name: assetName(name) });
      const [, ticket] = /^https:\/\/render\.example\/base\/media\/([^/]+)\/[^/?#]+$/.exec(new URL(url).href);
      expect(tickets.redeem('download', ticket)).toBe(ID);
    }),
    { seed: 1, numRuns: 500 },
  );
});
