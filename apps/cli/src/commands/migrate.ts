import { migrate } from '@renderhall/database';
import { CliError } from '../exit.js';
import { migrationsFolder } from '../package-folder.js';
import { serverConfig } from '../stack/server-settings.js';

export async function migrateDatabase(): Promise<void> {
  const url = process.env.DATABASE_URL || serverConfig().databaseUrl;
  const applied = await migrate(url, migrationsFolder).catch((error: NodeJS.ErrnoException) => {
    throw new CliError('failed', `The database could not be migrated: ${error.message || error.code}`);
  });
  console.log(applied.length > 0 ? `Applied ${applied.join(', ')}.` : 'The database is up to date.');
}
