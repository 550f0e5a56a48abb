import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writePrivate } from './home.js';

const hex = (bytes = 32) => randomBytes(bytes).toString('hex');

const generators = {
  'api-key': () => `rh_${hex(24)}`,
  'operator-key': () => `rho_${hex(24)}`,
  'signing-secret': hex,
  'gateway-key': () => `rhg_${hex(24)}`,
  'gateway-secret': hex,
  'postgres-password': hex,
  'valkey-password': hex,
  // Garage accepts key ids of this form only.
  's3-key-id': () => `GK${hex(12)}`,
  's3-key-secret': hex,
  's3-rpc-secret': hex,
  's3-admin-token': hex,
};
type Name = keyof typeof generators;

const SETTINGS = {
  RENDERHALL_API_KEY: 'api-key',
  RENDERHALL_OPERATOR_KEY: 'operator-key',
  RENDERHALL_SECRET: 'signing-secret',
} as const;

/** Credentials, one to a file, each generated the first time that it is asked for. */
export class Secrets {
  constructor(private readonly folder: string) {}

  path(name: Name): string {
    const path = join(this.folder, name);
    if (!existsSync(path)) writePrivate(path, generators[name]());
    return path;
  }

  get(name: Name): string {
    return readFileSync(this.path(name), 'utf8').trim();
  }

  /** The settings that the operator may leave out. */
  get settings() {
    const entries = Object.entries(SETTINGS).map(([setting, name]) => [setting, this.get(name)]);
    return Object.fromEntries(entries) as Record<keyof typeof SETTINGS, string>;
  }

  /** Takes over those settings from another service. */
  adopt(settings: NodeJS.ProcessEnv): void {
    for (const [setting, name] of Object.entries(SETTINGS)) {
      if (settings[setting]) writePrivate(join(this.folder, name), settings[setting]);
    }
  }
}
