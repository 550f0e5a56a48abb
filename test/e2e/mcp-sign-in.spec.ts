import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { extractWWWAuthenticateParams } from '@modelcontextprotocol/client';
import { exportJWK, generateKeyPair, SignJWT, UnsecuredJWT } from 'jose';
import { serveOnLoopback } from './mcp-loopback.js';
import { useSharedServer } from './mcp-server.js';
import { caller } from './mcp-wire.js';

const [keys, strangers] = [await generateKeyPair('ES256'), await generateKeyPair('ES256')];
const jwks = { keys: [await exportJWK(keys.publicKey)] };
let isIssuerUp = false;
const { origin } = await serveOnLoopback(({ pathname }, response) => {
  const documents = {
    '/realm/.well-known/openid-configuration': { issuer, jwks_uri: `${issuer}/keys` },
    '/realm/keys': jwks,
  };
  const found = isIssuerUp && documents[pathname];
  response.writeHead(found ? 200 : 404).end(JSON.stringify(found));
});
const issuer = `${origin}/realm`;

const server = useSharedServer();
let open, listed, team;
beforeAll(async () => {
  team = await server.newAccount();
  const oauth = { RENDERHALL_OAUTH_ISSUER: issuer, RENDERHALL_OAUTH_SCOPE: 'render' };
  const mapped = { ...oauth, RENDERHALL_OAUTH_ACCOUNTS: `ada==${team.id}`, RENDERHALL_OAUTH_AUDIENCE: 'api://render' };
  [open, listed] = await Promise.all([
    server.startReplica({ ...oauth, RENDERHALL_OAUTH_ACCOUNTS: '*' }),
    server.startReplica(mapped),
  ]);
});
afterAll(() => Promise.all([open.stop(), listed.stop()]));

const claims = (more) => ({
  iss: issuer,
  aud: open.url,
  sub: 'ada',
  scope: 'openid render',
  exp: Date.now() / 1000 + 600,
  ...more,
});
const token = (more, { privateKey } = keys) =>
  new SignJWT(claims(more)).setProtectedHeader({ alg: 'ES256' }).sign(privateKey);
const knock = (bearer) =>
  fetch(open.url, { method: 'POST', headers: bearer ? { authorization: `Bearer ${bearer}` } : {} });
const namesFor = async (account) => (await account.tool('list_media', {})).assets.map(({ name }) => name);

it('takes API keys while the issuer is down, and blames no token for that', async () => {
  expect((await knock(await token())).status).toBe(503);
  expect(await namesFor(caller(open.url, team.apiKey))).toEqual([]);
  isIssuerUp = true;
});

it('B14: points a stranger to its metadata, which names the issuer', async () => {
  const response = await knock();
  const { resourceMetadataUrl, scope } = extractWWWAuthenticateParams(response);
  expect([response.status, scope]).toEqual([401, 'render']);
  expect(await (await fetch(resourceMetadataUrl)).json()).toMatchObject({
    resource: open.url,
    authorization_servers: [issuer],
  });
  expect((await fetch(`${server.origin}/.well-known/oauth-protected-resource`)).status).toBe(404);
});

it('gives each subject one account of its own', async () => {
  const as = async (sub) => caller(open.url, await token({ sub, jti: randomUUID() }));
  await Promise.all(['a', 'b'].map(async (name) => (await as('ada')).tool('create_upload', { name })));
  expect((await namesFor(await as('ada'))).sort()).toEqual(['a', 'b']);
  expect(await namesFor(await as('default'))).toEqual([]);
});

it('lets in only the listed subjects, to their accounts, when there is a list', async () => {
  await team.tool('create_upload', { name: 'ours' });
  const as = async (sub) => caller(listed.url, await token({ sub, aud: 'api://render' }));
  expect(await namesFor(await as('ada='))).toEqual(['ours']);
  expect((await (await as('bob')).send('tools/list')).status).toBe(403);
});

it('lets in no subject until the operator says who may', async () => {
  await using unset = await server.startReplica({ RENDERHALL_OAUTH_ISSUER: issuer });
  const { status, error } = await caller(unset.url, await token({ aud: unset.url })).send('tools/list');
  expect([status, error.message]).toEqual([403, 'The subject ada is not in RENDERHALL_OAUTH_ACCOUNTS.']);
});

it.each([
  ['for another audience', () => token({ aud: server.url })],
  ['from another issuer', () => token({ iss: origin })],
  ['that has expired', () => token({ exp: Date.now() / 1000 - 120 })],
  ['that never expires', () => token({ exp: undefined })],
  ['with no subject', () => token({ sub: undefined })],
  ['signed by another key', () => token({}, strangers)],
  ['that is not signed', () => new UnsecuredJWT(claims()).encode()],
  ['that is no JWT', () => 'a-mistyped-key'],
])('B14: refuses a token %s', async (_, make) => {
  const response = await knock(await make());
  expect([response.status, extractWWWAuthenticateParams(response).error]).toEqual([401, 'invalid_token']);
});

it('B14: names the scope that a token lacks, and logs no token', async () => {
  const bearer = await token({ scope: 'openid renderer' });
  const response = await knock(bearer);
  expect(response.status).toBe(403);
  expect(extractWWWAuthenticateParams(response)).toMatchObject({ error: 'insufficient_scope', scope: 'render' });
  expect(open.process.logs()).not.toContain(bearer.split('.')[0]);
});
