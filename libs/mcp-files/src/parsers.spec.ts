import { basename } from 'node:path';
import { expect, it } from '@jest/globals';
import * as fc from 'fast-check';
import { TransferError } from './client/errors.js';
import { formAround } from './client/form.js';
import { resolveTarget } from './client/resolve-target.js';
import { safeName } from './client/safe-name.js';
import { Tickets } from './relay/tickets.js';
import { decodeInline } from './server/file-checks.js';
import { StateCodec } from './server/request-state.js';

// Whatever the other side may write, built from the pieces that matter to each parser.
const textOf = (...pieces) => fc.string({ unit: fc.constantFrom(...pieces), maxLength: 12 });
const holds = (...parts) => fc.assert(fc.asyncProperty(...parts), { seed: 1, numRuns: 500 });
const NAME = textOf(...'./\\-: "\r\n\0\u202e\ud800é'.split(''), '..', 'con', 'a.mp4', '長'.repeat(90));

it('C14: any name becomes one visible name that a file system takes', () =>
  holds(NAME, async (name) => {
    const safe = safeName(name);
    expect([basename(safe), safe.isWellFormed(), Buffer.byteLength(safe) <= 250]).toEqual([safe, true, true]);
    expect(safe).not.toMatch(/^$|^[.\s-]|[.\s]$|[\\:"\p{Cc}\u202e]|^con(\.|$)/iu);
  }));

it('C7: no name or type breaks out of its part of a form', () =>
  holds(NAME, textOf('text/plain', ';', 'a=b', '\r\n', '"', ' '), async (name, mimeType) => {
    const { contentType, head, tail } = formAround({ fields: [], fileField: 'file' }, { name, mimeType });
    const body = Buffer.concat([head, Buffer.from('abc'), tail]);
    const parts = [...(await new Response(body, { headers: { 'content-type': contentType } }).formData())];
    expect([parts.length, await parts[0][1].text(), head.toString().split(/[\r\n]+/).length]).toEqual([1, 'abc', 4]);
  }));

function destinationOf(target) {
  try {
    return resolveTarget(target, { url: new URL('https://mcp.example/mcp?t=1'), authorization: 'key' }, {});
  } catch (error) {
    expect(error).toBeInstanceOf(TransferError);
    return undefined;
  }
}

it('G3: a path is refused, or leads to that very path under the MCP address', () =>
  holds(textOf('/', '/a', '/a', '.', '..', '%2e', '\\', '?', '#', '@', '\n', '~'), async (path) => {
    const to = destinationOf({ path, credentials: 'include' });
    expect([undefined, `https://mcp.example/mcp${path}?t=1`]).toContain(to?.url.href);
  }));

it('G2, G7: a url is refused, or is on the server’s own origin', () => {
  const url = fc.tuple(
    fc.constantFrom('https://mcp.example', 'https://', 'http://', 'HTTPS:', ' https:/', ''),
    textOf('mcp.example', 'other.example', ...'/\\@:#?.\t'.split(''), ':443', '%2f'),
  );
  return holds(url, async (parts) => {
    const to = destinationOf({ url: parts.join(''), credentials: 'include' });
    if (to) expect([to.url.origin, to.url.username, to.url.password]).toEqual(['https://mcp.example', '', '']);
  });
});

it('S4: inline data is taken only as the one base64 spelling of its bytes', () =>
  holds(fc.uint8Array({ minLength: 1 }), textOf('=', ' ', '\n', '-', '*', 'data:;base64,'), async (bytes, junk) => {
    const data = Buffer.from(bytes).toString('base64');
    const decode = (data) => decodeInline({ id: 'a', mimeType: 'text/plain', size: bytes.length, data, rules: {} });
    expect((await decode(data)).bytes.equals(bytes)).toBe(true);
    if (junk) await expect(decode(junk + data)).rejects.toThrow('is not base64');
  }));

it('B11, R7: a changed state or ticket never opens as anything else', async () => {
  const [codec, tickets] = [new StateCodec('s'.repeat(32), 60), new Tickets('s'.repeat(32), 'ann')];
  const call = { principal: 'ann', name: 'save', arguments: {} };
  const sealed = await codec.seal({ expiresAtMs: Date.now() + 60_000, uploads: [['a', 'b']] }, call);
  const ticket = await tickets.seal('state', { state: 'inner', uploadsAsked: true });
  const state = await codec.open(sealed, call);

  await holds(fc.nat(200), fc.nat(3), textOf(...'Aa.-_=%\0'.split('')), async (at, cut, added) => {
    const changed = (text) => text.slice(0, at) + added + text.slice(at + cut);
    expect([state, -32602]).toContainEqual(await codec.open(changed(sealed), call).catch(({ code }) => code));
    expect([{ state: 'inner', uploadsAsked: true }, undefined]).toContainEqual(
      await tickets.open('state', changed(ticket)),
    );
  });
});
