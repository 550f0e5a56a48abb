import { resolve } from 'node:path';
import { Config, GenerationSettings, Settings } from '@renderhall/config';
import { migrate } from '@renderhall/database';
import { ObjectStore } from '@renderhall/storage';
import { z } from 'zod';
import { CliError } from '../exit.js';
import { migrationsFolder } from '../package-folder.js';
import { api, worker } from './apps.js';
import { garage } from './garage.js';
import { assertPortFree, hostFor } from './ports.js';
import { postgres } from './postgres.js';
import { Secrets } from './secrets.js';
import type { Supervisor } from './supervisor.js';
import { valkey } from './valkey.js';

const StackSettings = Settings.pick({ PORT: true, RENDERHALL_BIND: true }).extend({
  RENDERHALL_WORKERS: z.coerce.number().int().min(0).default(1),
});

/** The apps run in another folder than this command. */
const PATHS = ['RENDERHALL_MODELS', 'RENDERHALL_C2PA_CERTIFICATE', 'RENDERHALL_C2PA_KEY'];

/** The settings that are not empty. */
export function givenIn(environment: NodeJS.ProcessEnv): Record<string, string> {
  return Object.fromEntries(
    Object.entries(environment).flatMap(([name, value]) =>
      value ? [[name, PATHS.includes(name) ? resolve(value) : value]] : [],
    ),
  );
}

/** Starts everything, and resolves once jobs can be accepted. Disposing of the supervisor stops it all. */
export async function startStack(supervisor: Supervisor, environment: NodeJS.ProcessEnv) {
  const { home } = supervisor;
  const given = givenIn(environment);
  const parsed = StackSettings.safeParse(given);
  if (!parsed.success) throw new CliError('badInput', `Bad settings:\n${z.prettifyError(parsed.error)}`);
  const { PORT, RENDERHALL_BIND, RENDERHALL_WORKERS } = parsed.data;
  await assertPortFree(RENDERHALL_BIND, PORT);

  const secrets = new Secrets(home.subfolder('secrets'));
  const settings = { ...secrets.settings, ...given, ...(await startServers(supervisor, given)) };
  const config = Config.fromEnvironment(settings);
  await prepareServers(config);

  const origin = `http://${hostFor(RENDERHALL_BIND)}:${PORT}`;
  const workers = Array.from({ length: RENDERHALL_WORKERS }, (_, index) => worker(settings, home, index + 1));
  const addresses = { url: `${origin}/mcp`, apiKey: settings.RENDERHALL_API_KEY };
  // The operator's commands need no provider's key, so none is written down.
  const kept = Object.entries(settings).filter(
    ([name]) => name in Settings.shape && !(name in GenerationSettings.shape),
  );
  // Written first, so that whoever sees /readyz answer finds them.
  home.writeAddresses({ ...addresses, settings: Object.fromEntries(kept) });
  const scratch = { RENDERHALL_SCRATCH: home.subfolder('scratch', 'api') };
  await supervisor.start([api({ ...settings, ...scratch }, origin), ...workers]);
  return { ...addresses, publicUrl: config.api.publicUrl, settings };
}

/** Starts each of Postgres, Valkey and S3 that `given` does not name, and returns the settings that reach them. */
export async function startServers(supervisor: Supervisor, given: NodeJS.ProcessEnv): Promise<Record<string, string>> {
  const { home } = supervisor;
  const secrets = new Secrets(home.subfolder('secrets'));
  const servers = await Promise.all([
    ...(given.DATABASE_URL ? [] : [postgres(home, secrets)]),
    ...(given.REDIS_URL ? [] : [valkey(home, secrets)]),
    ...(given.S3_ENDPOINT || given.S3_ACCESS_KEY_ID ? [] : [garage(home, secrets)]),
  ]);
  await supervisor.start(servers);
  return Object.fromEntries(servers.flatMap(({ settings }) => Object.entries(settings)));
}

/** Migrates the database and tries the bucket, so that a wrong setting is named now rather than in a log. */
export async function prepareServers(config: Config): Promise<void> {
  await migrate(config.databaseUrl, migrationsFolder).catch((error: NodeJS.ErrnoException) => {
    throw new CliError('failed', `The database could not be migrated: ${error.message || error.code}`);
  });
  const objects = new ObjectStore(config);
  await objects
    .ping()
    .catch(({ cause }: Error) => {
      throw new CliError(
        'failed',
        `The bucket "${config.s3.bucket}" cannot be reached (${String(cause)}). Check the S3 settings.`,
      );
    })
    .finally(() => objects.onApplicationShutdown());
}
