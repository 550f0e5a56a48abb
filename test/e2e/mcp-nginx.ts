import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Home } from '../../apps/cli/src/stack/home.js';
import { freePort } from '../../apps/cli/src/stack/ports.js';
import { Supervisor } from '../../apps/cli/src/stack/supervisor.js';
import { installEnvironment } from '../../scripts/toolchain.js';
import { tempFolder } from '../support/index.js';

/** A replica behind nginx at /render/, with the very `location` block that docs/uploads.md gives. */
export async function behindNginx(server) {
  const prefix = installEnvironment('nginx', 'channels: [conda-forge, nodefaults]\ndependencies: [nginx=1.31]\n');
  const port = await freePort();
  const base = `http://127.0.0.1:${port}/render`;
  await using running = new AsyncDisposableStack();
  const replica = running.use(await server.startReplica({ RENDERHALL_PUBLIC_URL: base }));

  const docs = readFileSync(new URL('../../docs/uploads.md', import.meta.url), 'utf8');
  const location = /```nginx([^`]*)/.exec(docs)[1].replace('http://127.0.0.1:7420', replica.origin);
  const folder = tempFolder('nginx');
  const temps = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
    (kind) => `${kind}_temp_path ${folder}/${kind};`,
  );
  // Run by root, it would look for a group that Debian lacks. Run by anyone else, it ignores `user`.
  const config = `user root; daemon off; master_process off; pid ${folder}/pid; error_log stderr; events {}
    http { access_log off; ${temps.join(' ')} server { listen 127.0.0.1:${port}; ${location} } }`;
  writeFileSync(join(folder, 'nginx.conf'), config);

  const command = [join(prefix, 'bin/nginx'), '-e', 'stderr', '-p', folder, '-c', 'nginx.conf'];
  const supervisor = running.use(await Supervisor.claim(new Home(folder)));
  await supervisor.start([{ name: 'nginx', command, cwd: folder, probe: () => fetch(`${base}/healthz`) }]);
  const started = running.move();
  return { base, url: `${base}/mcp`, stop: () => started.disposeAsync() };
}
