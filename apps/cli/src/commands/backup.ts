import { Config } from '@renderhall/config';
import { ObjectStore } from '@renderhall/storage';
import { Archive, type Manifest } from '../backup/archive.js';
import { restoreBackup } from '../backup/restore.js';
import { takeBackup } from '../backup/take.js';
import { bytes } from '../table.js';
import { CliError } from '../exit.js';
import { Home } from '../stack/home.js';
import { givenIn, prepareServers, startServers } from '../stack/local-stack.js';
import { Secrets } from '../stack/secrets.js';
import { givenConfig, serverConfig } from '../stack/server-settings.js';
import { Supervisor } from '../stack/supervisor.js';

export async function backup(folder: string): Promise<void> {
  // It holds every account's files, and the keys.
  process.umask(0o077);
  const [archive, config] = [new Archive(folder), serverConfig()];
  const { manifest, lost } = await withBucket(config, (objects) => takeBackup(archive, config, objects));
  console.log(`Backed up the database and ${describe(manifest)} to ${archive.folder}.`);
  if (lost.length === 0) return;
  throw new CliError(
    'failed',
    ['These are missing or damaged in the bucket:', ...lost.map(({ key }) => key)].join('\n'),
  );
}

/** Into the servers that the environment names, or else into the local stack's, which run only for as long as this. */
export async function restore(folder: string): Promise<void> {
  const archive = new Archive(folder);
  const manifest = archive.readManifest();
  if (!manifest) throw new CliError('badInput', `${archive.folder} holds no finished backup: it has no manifest.json.`);

  const secrets = archive.readSecrets();
  const given = givenConfig();
  await using local = given ? undefined : await Supervisor.claim(new Home(process.env.RENDERHALL_HOME));
  const config = given ?? (await startLocalServers(local!));
  await withBucket(config, (objects) => restoreBackup(archive, manifest, config, objects));
  if (local) secretsOf(local).adopt(secrets);

  console.log(`Restored the database and ${describe(manifest)}, as they were at ${manifest.takenAt}.`);
  if (!local) console.log(`Give the service the settings in ${archive.path('secrets.env')} before you start it.`);
}

async function startLocalServers(supervisor: Supervisor): Promise<Config> {
  const given = givenIn(process.env);
  const servers = await startServers(supervisor, given);
  const config = Config.fromEnvironment({ ...secretsOf(supervisor).settings, ...given, ...servers });
  await prepareServers(config);
  return config;
}

function withBucket<Result>(config: Config, use: (objects: ObjectStore) => Promise<Result>): Promise<Result> {
  const objects = new ObjectStore(config);
  return use(objects).finally(() => objects.onApplicationShutdown());
}

const secretsOf = ({ home }: Supervisor) => new Secrets(home.subfolder('secrets'));
const describe = ({ objects }: Manifest) =>
  `${objects.length} files (${bytes(objects.reduce((sum, { size }) => sum + size, 0))})`;
