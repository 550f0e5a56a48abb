import { readFileSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { Injectable, Logger, type OnModuleInit } from '@nestjs/common';
import { Config } from '@renderhall/config';
import { subfolder, type Workspace } from '@renderhall/ffmpeg';
import type { Warning } from '@renderhall/timeline';
import pLimit from 'p-limit';
import { Scratch } from '../files/scratch.js';
import type { FinishedFile } from '../publisher.js';
import { Credentials, type Claims } from './credentials.js';
import type { Provenance } from './provenances.js';

const SIGNABLE = /^(video\/(mp4|quicktime)|audio\/(mp4|mpeg|flac|wav)|image\/(jpeg|png|gif|webp|avif))$/;
/** The library holds a whole file in memory, so files are also signed one at a time. */
const MAX_SIGNED_BYTES = 2e9;

type Signed = { path: string; warning?: Warning };

/** Puts C2PA content credentials in outputs, if the operator has given a certificate. */
@Injectable()
export class Signer implements OnModuleInit {
  private readonly log = new Logger(Signer.name);
  private readonly credentials?: Credentials;
  private readonly inTurn = pLimit(1);

  constructor(
    { generation }: Config,
    private readonly scratch: Scratch,
  ) {
    const { RENDERHALL_C2PA_CERTIFICATE: certificate, RENDERHALL_C2PA_KEY: key } = generation;
    if (certificate && key) this.credentials = new Credentials(readFileSync(certificate), readFileSync(key));
    else if (certificate ?? key) throw new Error('Set both RENDERHALL_C2PA_CERTIFICATE and RENDERHALL_C2PA_KEY.');
  }

  /** A certificate that is no use stops the boot, and not every job at its end. */
  async onModuleInit(): Promise<void> {
    await this.credentials?.check();
  }

  /** The file to publish in this one's place. */
  async sign(
    { path, name, mimeType, facts }: FinishedFile,
    provenance: Provenance,
    workspace: Workspace,
  ): Promise<Signed> {
    const { credentials } = this;
    if (!credentials || facts.kind === 'subtitles' || facts.kind === 'text') return { path };
    const unsigned = (reason: string): Signed => ({
      path,
      warning: { code: 'NOT_SIGNED', message: `${name} has no content credentials, because ${reason}.` },
    });
    if (!SIGNABLE.test(mimeType)) return unsigned('its format cannot hold them');
    const { size } = await stat(path);
    if (size > MAX_SIGNED_BYTES) return unsigned(`it is over ${MAX_SIGNED_BYTES} bytes`);

    using _ = await this.scratch.reserve(size);
    const signed = join((await subfolder(workspace)).dir, 'signed');
    try {
      await this.inTurn(() => credentials.sign(claimsOf(name, provenance), { path, mimeType }, { path: signed }));
      return { path: signed };
    } catch (err) {
      // A render can be run again, but a provider's file has been paid for.
      if (provenance.tool !== 'generate') throw err;
      this.log.warn({ err }, 'signing failed');
      return unsigned('the provider’s file could not be signed');
    }
  }
}

/** The file goes out into the world, so it names no prompt and no source's name. */
function claimsOf(title: string, { tool, renderer, sources, models }: Provenance): Claims {
  const isMixed = models.some(({ kind }) => kind !== 'transcription');
  const edited = isMixed ? 'compositeWithTrainedAlgorithmicMedia' : 'composite';
  return {
    title,
    version: renderer.version,
    sourceType: tool === 'generate' || tool === 'speak' ? 'trainedAlgorithmicMedia' : edited,
    details: {
      sources: sources.map(({ sha256 }) => ({ sha256 })),
      models: [...new Set(models.map(({ id, model }) => model ?? id))],
    },
  };
}
