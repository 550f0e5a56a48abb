import { describe, expect, it } from '@jest/globals';
import { listen, localFile } from '../testing/loopback.js';
import { askFor, scripted } from '../testing/scripted-server.js';
import { resolveTarget } from './resolve-target.js';

async function upload(target, options) {
  const server = await scripted({ answer: askFor(target), ...options });
  const error = await server.client.callTool('save', { file: await localFile('abc') }, { retries: 0 }).then(
    () => undefined,
    (error) => error,
  );
  return { ...server, error };
}

/** A second origin, which notes each request. */
async function bucket() {
  const requests = [];
  const origin = await listen((request, response) => {
    requests.push(request.headers);
    response.end();
  });
  return { origin, requests };
}

const header = (name, value = 'x') => ({ path: '/a', headers: { [name]: value } });
const form = (fields, more) => ({ path: '/a', method: 'POST', form: { fields, fileField: 'file' }, ...more });

describe('a target', () => {
  it.each([
    ['G1: an unknown member', { path: '/a', follow: true }, /malformed/],
    ['G1: an unknown member in a form field', form([{ name: 'a', value: 'b', type: 'c' }]), /malformed/],
    ['G1: another method', { path: '/a', method: 'DELETE' }, /malformed/],
    ['G1: no address', {}, /one of url and path/],
    ['G1: two addresses', (origin) => ({ path: '/a', url: origin }), /one of url and path/],
    ['G2: a relative url', { url: '/a' }, /bad url/],
    ['G2: userinfo', (origin) => ({ url: origin.replace('//', '//me@') }), /bad url/],
    ...['a', '/', '/a/', '//a', '/a/../b', '/.', '/a?b', '/%2e%2e'].map((path) => [
      `G3: the path ${path}`,
      { path },
      /bad path/,
    ]),
    ...['Authorization', 'COOKIE', 'Host', 'Content-Length', 'Proxy-X', 'Sec-X'].map((name) => [
      `G4: ${name}`,
      header(name),
      /may not/,
    ]),
    ['G4: a bad header name', header('a b'), /bad header/],
    ['G4: a bad header value', header('a', 'b\r\nc: d'), /bad header/],
    ...['Forwarded', 'X-Forwarded-For', 'X-Rewrite-URL', 'X-HTTP-Method'].map((name) => [
      `G5: ${name}`,
      header(name),
      /may not/,
    ]),
    ['G6: a form with PUT', form([], { method: 'PUT' }), /bad form/],
    ['G6: a form with Content-Type', form([], header('Content-Type')), /may not/],
    ['G6: a quote in a field name', form([{ name: 'a"', value: '' }]), /bad form/],
    ['G6: a field named like the file', form([{ name: 'file', value: '' }]), /bad form/],
    ['G6: a line break in a value', form([{ name: 'a', value: '\n' }]), /bad form/],
  ])('%s is refused before anything is sent', async (_, target, message) => {
    const { error, transfers, calls } = await upload(target);
    expect(error.message).toMatch(message);
    expect([transfers, calls().length]).toEqual([[], 1]);
  });

  it('G1: may have null members and any _meta', async () => {
    const { error, transfers } = await upload({ path: '/a', url: null, form: null, _meta: { any: [1] } });
    expect([error, transfers.length]).toEqual([undefined, 1]);
  });

  it('G3: is resolved under the MCP address after its redirect, with the query kept', async () => {
    const { transfers } = await upload({ path: '/in/a' }, { address: '/moved' });
    expect(transfers[0].url).toBe('/mcp/in/a?tenant=1');
  });

  it('G8: carries the MCP credential with include, and none with omit', async () => {
    const sent = async (credentials) => (await upload({ path: '/a', credentials })).transfers[0].headers.authorization;
    expect([await sent('include'), await sent('omit')]).toEqual(['Bearer mcp-key', undefined]);
  });
});

describe('another origin', () => {
  it('G2, G12: is used only if the operator lists it', async () => {
    const { origin, requests } = await bucket();
    expect((await upload({ url: origin })).error.outcome).toBe('not-run');
    expect((await upload({ url: origin }, { allowPublicOrigins: true })).error.outcome).toBe('not-run');
    expect(requests).toEqual([]);
    expect((await upload({ url: origin }, { allowedOrigins: [origin] })).error).toBeUndefined();
    expect(requests).toHaveLength(1);
  });

  it('G7: never gets the credential, even if listed', async () => {
    const { origin, requests } = await bucket();
    const { error } = await upload({ url: origin, credentials: 'include' }, { allowedOrigins: [origin] });
    expect([error.message, requests]).toEqual([expect.stringMatching(/another origin/), []]);
  });

  it.each(['127.0.0.1', 'localhost', '[::ffff:127.0.0.1]'])(
    'G10: is refused at the private address %s',
    async (host) => {
      const { port } = new URL((await bucket()).origin);
      const { error } = await upload({ url: `https://${host}:${port}/a` }, { allowPublicOrigins: true });
      expect(error.message).toMatch(/private address/);
    },
  );
});

// These only resolve an address. Nothing connects to it.
describe('resolving', () => {
  const at = (url) => ({ url: new URL(url), authorization: 'Bearer key' });
  const omit = (target) => ({ credentials: 'omit', ...target });

  it('G2: refuses an http url off loopback, even if listed', () => {
    const policy = { allowedOrigins: ['http://bucket.invalid'] };
    expect(() => resolveTarget(omit({ url: 'http://bucket.invalid/a' }), at('https://mcp.invalid'), policy)).toThrow(
      'https',
    );
  });

  it('G3: takes a path over http off loopback only if listed', () => {
    const resolve = (policy) => resolveTarget(omit({ path: '/a' }), at('http://mcp.invalid/mcp'), policy).url.href;
    expect(() => resolve({})).toThrow('https');
    expect(resolve({ allowedOrigins: ['http://mcp.invalid'] })).toBe('http://mcp.invalid/mcp/a');
  });

  it('G7: compares an include url with the canonical URI, if there is one', () => {
    const resolve = (url) =>
      resolveTarget({ url, credentials: 'include' }, at('https://edge.invalid'), {
        canonicalUri: 'https://mcp.invalid/mcp',
        allowPublicOrigins: true,
      });
    expect(resolve('https://mcp.invalid/a').headers).toEqual({ authorization: 'Bearer key' });
    expect(() => resolve('https://edge.invalid/a')).toThrow('another origin');
  });

  it('G7, G12: with no MCP address, as on stdio, takes only a url with omit that the policy allows', () => {
    const url = 'https://bucket.invalid/a';
    const open = { allowPublicOrigins: true };
    expect(() => resolveTarget(omit({ path: '/a' }), undefined, open)).toThrow('no MCP address');
    expect(() => resolveTarget({ url, credentials: 'include' }, undefined, open)).toThrow('another origin');
    expect(() => resolveTarget(omit({ url }), undefined, {})).toThrow('not in allowedOrigins');
    expect(resolveTarget(omit({ url }), undefined, open).publicOnly).toBe(true);
  });
});
