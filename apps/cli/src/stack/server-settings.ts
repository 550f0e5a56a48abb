import { readFileSync } from 'node:fs';
import { parseEnv } from 'node:util';
import { Config } from '@renderhall/config';
import { CliError } from '../exit.js';
import { Home } from './home.js';

/**
 * The settings of the service that an operator's command acts on: the environment's if it has a server's, and
 * otherwise the local stack's. In a container, the generated ones are in the file RENDERHALL_SETTINGS.
 */
export function serverConfig(env = process.env): Config {
  const generated = env.RENDERHALL_SETTINGS ? parseEnv(readFileSync(env.RENDERHALL_SETTINGS, 'utf8')) : {};
  const given = { ...generated, ...env };
  if (given.DATABASE_URL && given.RENDERHALL_SECRET) return Config.fromEnvironment(given);

  const home = new Home(env.RENDERHALL_HOME);
  const local = home.owner() && home.readAddresses()?.settings;
  if (local) return Config.fromEnvironment(local);
  const fix = 'Start it with "renderhall up" ("npm start" in a clone), or give this command the API’s settings.';
  throw new CliError('noServer', `Renderhall is not running in ${home.folder}. ${fix}`);
}
