import { BucketMarks } from '@renderhall/assets';
import { Database, Locks } from '@renderhall/database';
import { ObjectStore } from '@renderhall/storage';
import { bucketChecks } from '../doctor/bucket.js';
import { examine, Fault, type Check, type Finding } from '../doctor/check.js';
import { programChecks } from '../doctor/programs.js';
import { serverChecks } from '../doctor/servers.js';
import { CliError } from '../exit.js';
import { serverConfig } from '../stack/server-settings.js';

export async function doctor({ json }: { json?: boolean }): Promise<void> {
  await using clients = new AsyncDisposableStack();
  const findings: Finding[] = [];
  for await (const finding of examine([...programChecks, ...serviceChecks(clients)])) {
    findings.push(finding);
    if (!json) print(finding);
  }
  if (json) console.log(JSON.stringify(findings, null, 2));
  const failed = findings.filter(({ status }) => status === 'failed').map(({ name }) => name);
  if (failed.length > 0) throw new CliError('failed', `\nFailed: ${failed.join(', ')}.`);
}

function serviceChecks(clients: AsyncDisposableStack): Check[] {
  try {
    const config = serverConfig();
    const db = clients.adopt(new Database(config), (each) => each.$disconnect());
    const objects = clients.adopt(new ObjectStore(config), (each) => each.onApplicationShutdown());
    const marks = new BucketMarks(db, new Locks(config), objects);
    return [...serverChecks(config, db), ...bucketChecks(config, objects, marks)];
  } catch (error) {
    const fault = new Fault(
      (error as Error).message,
      'docs/troubleshooting.md has the messages of a start that fails.',
    );
    return [{ name: 'settings', run: () => Promise.reject(fault), fix: fault.fix }];
  }
}

function print({ name, status, found, fix }: Finding): void {
  console.log(`${(status === 'failed' ? 'FAILED' : status).padEnd(9)}${name.padEnd(14)}${found}`);
  if (fix) console.log(`${'Fix: '.padStart(23)}${fix}`);
}
