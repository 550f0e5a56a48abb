import { execFileSync } from 'node:child_process';
import { join } from 'node:path';

const P256 = 'ec -pkeyopt ec_paramgen_curve:P-256';
const USES = [
  'basicConstraints=critical,CA:FALSE',
  'keyUsage=critical,digitalSignature',
  'extendedKeyUsage=emailProtection',
];

/** Writes an authority and a signer that it has issued, and gives the paths of each one's certificate and key. */
export function issueCertificates(folder: string, keyKind = P256) {
  const issue = (name: string, kind: string, ...more: string[]) => {
    const args = `req -x509 -newkey ${kind} -nodes -days 1 -subj /O=Test/CN=${name} -keyout ${name}.key -out ${name}.pem`;
    execFileSync('openssl', [...args.split(' '), ...more], { cwd: folder, stdio: 'ignore' });
    return { certificate: join(folder, `${name}.pem`), key: join(folder, `${name}.key`) };
  };
  const authority = issue('ca', P256);
  const signer = issue(
    'signer',
    keyKind,
    '-CA',
    'ca.pem',
    '-CAkey',
    'ca.key',
    ...USES.flatMap((use) => ['-addext', use]),
  );
  return { authority, signer };
}
