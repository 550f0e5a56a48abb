import { readdir, readFile, rm, stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Home } from './home.js';
import { GRACE_MS } from './supervised.js';

/**
 * Waits out the processes of a supervisor that was killed. The kernel has already asked them to stop,
 * but they may still be doing so, or be frozen.
 */
export async function endLeftovers(home: Home): Promise<void> {
  const pidFiles = (await readdir(home.path('run'))).filter((file) => file.endsWith('.pid'));
  await Promise.all(
    pidFiles.map(async (file) => {
      const name = basename(file, '.pid');
      const pid = Number(await readFile(home.path('run', file), 'utf8'));
      // The API and workers keep nothing, and may wait in vain for servers that have gone.
      const deadline = Date.now() + (/^(api|worker)/.test(name) ? 0 : GRACE_MS);
      while (await writesTo(pid, home.path('logs', `${name}.log`))) {
        signal(pid, Date.now() < deadline ? 'SIGCONT' : 'SIGKILL');
        await sleep(50);
      }
      await rm(home.path('run', file));
    }),
  );
}

/** Pids are reused, so a process counts as ours only if its output goes to our log. */
async function writesTo(pid: number, logPath: string): Promise<boolean> {
  const [output, log] = await Promise.all([`/proc/${pid}/fd/1`, logPath].map((path) => stat(path).catch(() => {})));
  return output !== undefined && output.dev === log?.dev && output.ino === log.ino;
}

function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
  }
}
