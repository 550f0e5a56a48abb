import { once } from 'node:events';
import { join } from 'node:path';
import { stopSignal } from '../exit.js';
import { packageFolder } from '../package-folder.js';
import { Home } from '../stack/home.js';
import { startStack } from '../stack/local-stack.js';
import { Supervisor } from '../stack/supervisor.js';

export async function up(): Promise<void> {
  const signal = stopSignal();
  const stopAsked = once(signal, 'abort');
  const home = new Home(process.env.RENDERHALL_HOME);
  await using supervisor = await Supervisor.claim(home, { signal, report: console.error });
  const { publicUrl } = await startStack(supervisor, process.env);

  // Keys are named rather than shown, since this output often ends up in a log.
  const placeOf = (setting: string, file: string) => (process.env[setting] ? setting : home.path('secrets', file));
  console.log(`
Renderhall is ready. Ctrl-C stops it.

  MCP address   ${publicUrl}/mcp
  API key       in ${placeOf('RENDERHALL_API_KEY', 'api-key')}
  Dashboard     ${publicUrl}/admin
  Operator key  in ${placeOf('RENDERHALL_OPERATOR_KEY', 'operator-key')}
  Logs          ${home.path('logs')}

To add it to Claude Code, with your local files (other hosts: docs/hosts.md):

  claude mcp add renderhall -- ${bridgeCommand(home)}
`);

  await stopAsked;
  console.error('Stopping.');
}

/** A host starts it in another folder and with few of this shell's settings, so the line stands by itself. */
function bridgeCommand(home: Home): string {
  const settings = home.folder === new Home().folder ? [] : ['env', `RENDERHALL_HOME=${home.folder}`];
  return [...settings, 'node', join(packageFolder, 'bin/renderhall.js'), 'mcp']
    .map((word) => (/^[\w/.=@-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`))
    .join(' ');
}
