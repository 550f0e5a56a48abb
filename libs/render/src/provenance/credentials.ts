import { constants, createPrivateKey, sign, X509Certificate, type KeyObject } from 'node:crypto';
import type { DestinationAsset, SourceAsset } from '@contentauth/c2pa-node';

const SOURCE_TYPES = 'http://cv.iptc.org/newscodes/digitalsourcetype';
const ALGORITHMS = {
  prime256v1: 'es256',
  secp384r1: 'es384',
  secp521r1: 'es512',
  rsa: 'ps256',
  'rsa-pss': 'ps256',
  ed25519: 'ed25519',
} as const;
const PSS = { padding: constants.RSA_PKCS1_PSS_PADDING, saltLength: constants.RSA_PSS_SALTLEN_DIGEST };
const SAMPLE = { buffer: Buffer.from('<svg xmlns="http://www.w3.org/2000/svg"><g/></svg>'), mimeType: 'image/svg+xml' };

export type Claims = {
  title: string;
  version: string;
  sourceType: 'trainedAlgorithmicMedia' | 'compositeWithTrainedAlgorithmicMedia' | 'composite';
  details: object;
};

/** The operator's certificate and key, which write C2PA manifests. */
export class Credentials {
  private readonly key: KeyObject;
  private readonly alg: (typeof ALGORITHMS)[keyof typeof ALGORITHMS];

  constructor(
    private readonly chain: Buffer,
    key: Buffer,
  ) {
    this.key = createPrivateKey(key);
    if (!new X509Certificate(chain).checkPrivateKey(this.key)) {
      throw new Error('RENDERHALL_C2PA_KEY is not the key of the first certificate in RENDERHALL_C2PA_CERTIFICATE.');
    }
    const kind = this.key.asymmetricKeyDetails?.namedCurve ?? this.key.asymmetricKeyType ?? '';
    if (!(kind in ALGORITHMS))
      throw new Error(`RENDERHALL_C2PA_KEY is a ${kind} key. Use P-256, P-384, P-521, RSA or Ed25519.`);
    this.alg = ALGORITHMS[kind as keyof typeof ALGORITHMS];
  }

  /** Throws unless C2PA accepts the certificate. */
  async check(): Promise<void> {
    const claims: Claims = { title: 'sample', version: '0', sourceType: 'composite', details: {} };
    await this.sign(claims, SAMPLE, { buffer: null }).catch((error: Error) => {
      throw new Error(`RENDERHALL_C2PA_CERTIFICATE cannot sign: ${error.message}`);
    });
  }

  /** The library is native and large, so it is loaded only where it is used. Its synchronous calls would block. */
  async sign({ title, version, sourceType, details }: Claims, from: SourceAsset, to: DestinationAsset): Promise<void> {
    const { Builder, CallbackSigner, Context } = await import('@contentauth/c2pa-node');
    const { alg, chain, key } = this;
    const hash = alg === 'ed25519' ? null : `sha${alg.slice(2)}`;
    const signer = CallbackSigner.newSigner(
      { alg, certs: [chain], reserveSize: chain.length + 4096, directCoseHandling: false },
      (data) => Promise.resolve(sign(hash, data, { key, dsaEncoding: 'ieee-p1363', ...(alg === 'ps256' && PSS) })),
    );
    // A thumbnail would have the library decode the picture, which only ffmpeg may do.
    const context = new Context({ builder: { generateC2paArchive: true, thumbnail: { enabled: false } } });
    const builder = await Builder.withJsonAsync(
      { title, claim_generator_info: [{ name: 'Renderhall', version }] },
      context,
    );
    builder.setIntent({ create: `${SOURCE_TYPES}/${sourceType}` });
    builder.addAssertion('org.renderhall.provenance', JSON.stringify(details), 'Json');
    await builder.signAsync(signer, from, to);
  }
}
