import { createPrivateKey, sign, X509Certificate, constants, type KeyObject } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Config } from '@renderhall/config';
import { subfolder, type Workspace } from '@renderhall/ffmpeg';
import type { Warning } from '@renderhall/timeline';
import pLimit from 'p-limit';
import { Scratch } from '../files/scratch.js';
import type { FinishedFile } from '../publisher.js';
import type { Provenance } from './provenances.js';

const SIGNABLE = /^(video\/(mp4|quicktime)|audio\/(mp4|x-m4a|mpeg|flac|wav)|image\/(jpeg|png|gif|webp|avif))$/;
/** The library holds a whole file in memory, so files are also signed one at a time. */
const MAX_SIGNED_BYTES = 2e9;
const SOURCE_TYPES = 'http://cv.iptc.org/newscodes/digitalsourcetype';
const ALGORITHMS = {
  prime256v1: 'es256',
  secp384r1: 'es384',
  secp521r1: 'es512',
  rsa: 'ps256',
  'rsa-pss': 'ps256',
  ed25519: 'ed25519',
} as const;
const SAMPLE = '<svg xmlns="http://www.w3.org/2000/svg"/>';

type Identity = { chain: Buffer; key: KeyObject; alg: (typeof ALGORITHMS)[keyof typeof ALGORITHMS] };

/** Puts C2PA content credentials in outputs, if the operator has given a certificate. */
@Injectable()
export class Signer implements OnModuleInit {
  private readonly identity?: Identity;
  private readonly inTurn = pLimit(1);

  constructor(
    { generation: { RENDERHALL_C2PA_CERTIFICATE: certificate, RENDERHALL_C2PA_KEY: key } }: Config,
    private readonly scratch: Scratch,
  ) {
    if (certificate && key) this.identity = identityOf(readFileSync(certificate), createPrivateKey(readFileSync(key)));
    else if (certificate ?? key) throw new Error('Set both RENDERHALL_C2PA_CERTIFICATE and RENDERHALL_C2PA_KEY.');
  }

  /** A certificate that C2PA does not accept stops the boot, and not every job at its end. */
  async onModuleInit(): Promise<void> {
    if (!this.identity) return;
    const { builder, signer } = await begin(this.identity, 'check', '0', 'composite');
    await builder
      .signAsync(signer, { buffer: Buffer.from(SAMPLE), mimeType: 'image/svg+xml' }, { buffer: null })
      .catch((error: Error) => {
        throw new Error(`RENDERHALL_C2PA_CERTIFICATE cannot sign: ${error.message}`);
      });
  }

  /** The file to publish in this one's place. */
  async sign(
    file: FinishedFile,
    provenance: Provenance,
    workspace: Workspace,
  ): Promise<{ path: string; warning?: Warning }> {
    const { identity } = this;
    const { path, name, mimeType, facts } = file;
    if (!identity || facts.kind === 'subtitles' || facts.kind === 'text') return { path };
    const { size } = await stat(path);
    if (!SIGNABLE.test(mimeType) || size > MAX_SIGNED_BYTES) {
      const reason = size > MAX_SIGNED_BYTES ? `it is over ${MAX_SIGNED_BYTES} bytes` : 'its format cannot hold them';
      return {
        path,
        warning: { code: 'NOT_SIGNED', message: `${name} has no content credentials, because ${reason}.` },
      };
    }
    using _ = await this.scratch.reserve(size);
    const { builder, signer } = await begin(identity, name, provenance.renderer.version, sourceTypeOf(provenance));
    // The file goes out into the world, so it names no prompt and no source's name.
    const sources = provenance.sources.map(({ sha256 }) => ({ sha256 }));
    const models = [...new Set(provenance.models.map(({ id, model }) => model ?? id))];
    builder.addAssertion('org.renderhall.provenance', JSON.stringify({ sources, models }), 'Json');
    const signed = join((await subfolder(workspace)).dir, 'signed');
    await this.inTurn(() => builder.signAsync(signer, { path, mimeType }, { path: signed }));
    return { path: signed };
  }
}

function sourceTypeOf({ tool, models }: Provenance): string {
  if (tool === 'generate' || tool === 'speak') return 'trainedAlgorithmicMedia';
  return models.some(({ kind }) => kind !== 'transcription') ? 'compositeWithTrainedAlgorithmicMedia' : 'composite';
}

function identityOf(chain: Buffer, key: KeyObject): Identity {
  if (!new X509Certificate(chain).checkPrivateKey(key)) {
    throw new Error('RENDERHALL_C2PA_KEY is not the key of the first certificate in RENDERHALL_C2PA_CERTIFICATE.');
  }
  const kind = key.asymmetricKeyDetails?.namedCurve ?? key.asymmetricKeyType ?? '';
  if (!(kind in ALGORITHMS))
    throw new Error(`RENDERHALL_C2PA_KEY is a ${kind} key. Use P-256, P-384, P-521, RSA or Ed25519.`);
  return { chain, key, alg: ALGORITHMS[kind as keyof typeof ALGORITHMS] };
}

/** The library is native and large, so it is loaded only where it is used. */
async function begin({ chain, key, alg }: Identity, title: string, version: string, sourceType: string) {
  const { Builder, CallbackSigner, Context } = await import('@contentauth/c2pa-node');
  const hash = alg === 'ed25519' ? null : `sha${alg.slice(2)}`;
  const padding =
    alg === 'ps256' ? { padding: constants.RSA_PKCS1_PSS_PADDING, saltLength: constants.RSA_PSS_SALTLEN_DIGEST } : {};
  const signer = CallbackSigner.newSigner(
    { alg, certs: [chain], reserveSize: chain.length + 4096, directCoseHandling: false },
    (data) => Promise.resolve(sign(hash, data, { key, dsaEncoding: 'ieee-p1363', ...padding })),
  );
  // A thumbnail would have the library decode the picture, which only ffmpeg may do.
  const context = new Context({ builder: { generateC2paArchive: true, thumbnail: { enabled: false } } });
  const builder = await Builder.withJsonAsync(
    { title, claim_generator_info: [{ name: 'Renderhall', version }] },
    context,
  );
  builder.setIntent({ create: `${SOURCE_TYPES}/${sourceType}` });
  return { builder, signer };
}
