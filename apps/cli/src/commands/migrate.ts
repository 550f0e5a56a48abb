import { migrate } from '@renderhall/database';
import { CliError } from '../exit.js';
import { migrationsFolder } from '../package-folder.js';
import { Home } from '../stack/home.js';

export async function migrateDatabase(): Promise<void> {
  const url = process.env.DATABASE_URL || new Home(process.env.RENDERHALL_HOME).readAddresses()?.databaseUrl;
  if (!url) throw new CliError('badInput', 'Set DATABASE_URL. The local stack migrates its own database as it starts.');
  const applied = await migrate(url, migrationsFolder).catch((error: NodeJS.ErrnoException) => {
    throw new CliError('failed', `The database could not be migrated: ${error.message || error.code}`);
  });
  console.log(applied.length > 0 ? `Applied ${applied.join(', ')}.` : 'The database is up to date.');
}
