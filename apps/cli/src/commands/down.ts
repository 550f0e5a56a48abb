import { setTimeout as sleep } from 'node:timers/promises';
import { Home } from '../stack/home.js';

export async function down(): Promise<void> {
  const home = new Home(process.env.RENDERHALL_HOME);
  const pid = home.owner();
  if (!pid) return console.error(`Renderhall is not running in ${home.folder}.`);
  process.kill(pid, 'SIGTERM');
  while (home.owner() === pid) await sleep(100);
  console.error('Stopped.');
}
