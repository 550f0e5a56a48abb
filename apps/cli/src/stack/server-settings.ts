import { existsSync, readFileSync } from 'node:fs';
import { parseEnv } from 'node:util';
import { Config } from '@renderhall/config';
import { CliError } from '../exit.js';
import { Home } from './home.js';

/** The environment's settings, if it has a server's. In a container, the generated ones are in RENDERHALL_SETTINGS. */
export function givenConfig(env = process.env): Config | undefined {
  const { RENDERHALL_SETTINGS: path = '' } = env;
  const generated = existsSync(path) ? parseEnv(readFileSync(path, 'utf8')) : {};
  const given = { ...generated, ...env };
  const namesAll = given.DATABASE_URL && given.REDIS_URL && given.S3_ACCESS_KEY_ID && given.RENDERHALL_SECRET;
  return namesAll ? Config.fromEnvironment(given) : undefined;
}

/** The settings of the service that an operator's command acts on: the environment's, or else the local stack's. */
export function serverConfig(env = process.env): Config {
  const given = givenConfig(env);
  if (given) return given;
  const home = new Home(env.RENDERHALL_HOME);
  const local = home.owner() && home.readAddresses()?.settings;
  if (local) return Config.fromEnvironment(local);
  const fix = 'Start it with "renderhall up" ("npm start" in a clone), or give this command the API’s settings.';
  throw new CliError('noServer', `Renderhall is not running in ${home.folder}. ${fix}`);
}
