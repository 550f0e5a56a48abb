import { once } from 'node:events';
import { stopSignal } from '../exit.js';
import { Home } from '../stack/home.js';
import { startStack } from '../stack/local-stack.js';
import { Supervisor } from '../stack/supervisor.js';

export async function up(): Promise<void> {
  const signal = stopSignal();
  const stopAsked = once(signal, 'abort');
  const home = new Home(process.env.RENDERHALL_HOME);
  await using supervisor = await Supervisor.claim(home, { signal, report: console.error });
  const { publicUrl } = await startStack(supervisor, process.env);

  // The key is named rather than shown, since this output often ends up in a log.
  const keyFile = home.path('secrets/api-key');
  const [keyPlace, key] = process.env.RENDERHALL_API_KEY
    ? ['RENDERHALL_API_KEY', '$RENDERHALL_API_KEY']
    : [keyFile, `$(cat '${keyFile.replaceAll("'", `'\\''`)}')`];
  console.log(`
Renderhall is ready. Ctrl-C stops it.

  MCP address  ${publicUrl}/mcp
  API key      in ${keyPlace}
  Logs         ${home.path('logs')}

To add it to Claude Code:

  claude mcp add --transport http renderhall ${publicUrl}/mcp --header "Authorization: Bearer ${key}"
`);

  await stopAsked;
  console.error('Stopping.');
}
