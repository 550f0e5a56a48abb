import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { CliError } from '../exit.js';

/** The password goes in the environment, since anyone can read a command line. */
export async function runPostgresTool(tool: 'pg_dump' | 'pg_restore', databaseUrl: string, args: string[]) {
  const url = new URL(databaseUrl);
  const env = { ...process.env, ...(url.password && { PGPASSWORD: decodeURIComponent(url.password) }) };
  url.password = '';
  await promisify(execFile)(tool, [`--dbname=${url.href}`, '--no-owner', '--no-acl', ...args], { env }).catch(
    (error: Error & { stderr?: string }) => {
      throw new CliError('failed', error.stderr?.trim() || `${tool} could not be run: ${error.message}`);
    },
  );
}
