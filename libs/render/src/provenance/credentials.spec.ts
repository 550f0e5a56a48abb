import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Reader } from '@contentauth/c2pa-node';
import { afterAll, expect, it } from '@jest/globals';
import { issueCertificates } from '../testing/certificates.js';
import { Credentials } from './credentials.js';

const folder = mkdtempSync(join(tmpdir(), 'credentials-'));
afterAll(() => rmSync(folder, { recursive: true }));

const credentialsOf = ({ certificate, key }) => new Credentials(readFileSync(certificate), readFileSync(key));

it.each(['ec -pkeyopt ec_paramgen_curve:P-384', 'ec -pkeyopt ec_paramgen_curve:P-521', 'rsa:2048', 'ed25519'])(
  'signs with a key of %s',
  async (kind) => {
    const [mimeType, signed] = ['image/svg+xml', { buffer: null }];
    const claims = { title: 'icon', version: '1', sourceType: 'composite', details: {} } as const;
    await credentialsOf(issueCertificates(folder, kind).signer).sign(
      claims,
      { path: 'apps/web/public/icon.svg', mimeType },
      signed,
    );
    expect((await Reader.fromAsset({ buffer: signed.buffer, mimeType })).json().validation_state).toBe('Valid');
  },
);

it('refuses a certificate that C2PA would not accept, and a key that is not its own', async () => {
  const { authority, signer } = issueCertificates(folder);
  await credentialsOf(signer).check();
  await expect(credentialsOf(authority).check()).rejects.toThrow('RENDERHALL_C2PA_CERTIFICATE cannot sign');
  expect(() => credentialsOf({ ...signer, key: authority.key })).toThrow('is not the key of');
});
