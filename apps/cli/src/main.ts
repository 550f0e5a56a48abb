import { Command, CommanderError } from 'commander';
import { addAccounts } from './commands/accounts.js';
import { down } from './commands/down.js';
import { addGateway } from './commands/gateway.js';
import { addGenerationCommands } from './commands/generation.js';
import { addInspectMedia } from './commands/inspect-media.js';
import { addJobCommands } from './commands/jobs.js';
import { addKeys } from './commands/keys.js';
import { addMcp } from './commands/mcp.js';
import { addMediaCommands } from './commands/media.js';
import { addRender } from './commands/render.js';
import { addTranscode } from './commands/transcode.js';
import { CliError, EXIT } from './exit.js';
import { version } from './package-folder.js';

const program = new Command('renderhall')
  .description('Makes finished video and audio for agents.')
  .version(version)
  .helpCommand(false)
  .exitOverride();

program.commandsGroup('Tools:');
addRender(program);
addTranscode(program);
addGenerationCommands(program);
addInspectMedia(program);
addMediaCommands(program);
addJobCommands(program);

program.commandsGroup('Servers:');
addMcp(program);
addGateway(program);

// These load Nest and Prisma, which the other commands should not wait for.
program
  .command('up')
  .description('run Postgres, Valkey, S3, the API and workers on this machine')
  .action(async () => (await import('./commands/up.js')).up());
program.command('down').description('stop the local stack').action(down);

program.commandsGroup('For the operator:');
addAccounts(program);
addKeys(program);
program
  .command('doctor')
  .description('check the programs, the servers and the bucket, and say how to fix what is wrong')
  .option('--json', 'print JSON')
  .action(async (flags: { json?: boolean }) => (await import('./commands/doctor.js')).doctor(flags));
program
  .command('backup <folder>')
  .description('copy the database and every asset to a folder, or bring that copy up to date')
  .action(async (folder: string) => (await import('./commands/backup.js')).backup(folder));
program
  .command('restore <folder>')
  .description('fill a new home or database from a backup')
  .action(async (folder: string) => (await import('./commands/backup.js')).restore(folder));
program
  .command('migrate')
  .description('bring the database at DATABASE_URL up to date')
  .action(async () => (await import('./commands/migrate.js')).migrateDatabase());
const compose = program.command('compose', { hidden: true });
compose.command('secrets').action(async () => (await import('./commands/compose.js')).writeSecrets());
compose.command('setup').action(async () => (await import('./commands/compose.js')).setUpServers());

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode && EXIT.badInput;
  } else {
    console.error(error instanceof Error ? error.message : error);
    process.exitCode = EXIT[error instanceof CliError ? error.exit : 'failed'];
  }
}
