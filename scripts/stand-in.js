import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, openSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { createInterface } from 'node:readline';

/** @typedef {{ id?: string | number, method?: string, params?: { protocolVersion?: string } }} Message */

const INSTRUCTIONS =
  'Renderhall edits video and audio. Wherever a tool takes a file or a source, write a local path. ' +
  'If no tools are listed yet, its first set-up is still running, which takes a few minutes.';

/** @type {(asked?: string) => object} */
const handshake = (asked = '') => ({
  protocolVersion: /^202[45]-/.test(asked) ? asked : '2025-11-25',
  capabilities: { tools: { listChanged: true }, resources: { listChanged: true } },
  serverInfo: { name: 'renderhall-bridge', title: 'Renderhall', version: '' },
  instructions: INSTRUCTIONS,
});

/**
 * What a request gets if it cannot wait for the bridge. Any other waits.
 * @param {Message} message
 */
function outcomeOf({ method, params }) {
  // The host then tries `initialize`, after which it can be told of the tools without having to subscribe.
  if (method === 'server/discover') return { error: { code: -32601, message: 'Method not found' } };
  if (method === 'initialize') return { result: handshake(params?.protocolVersion) };
  if (method === 'tools/list') return { result: { tools: [] } };
  if (method === 'resources/list') return { result: { resources: [] } };
  return method === 'ping' ? { result: {} } : undefined;
}

/** @param {object} message */
const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));

/** @type {(line: string) => Message} */
function parse(line) {
  try {
    return JSON.parse(line) ?? {};
  } catch {
    return {};
  }
}

/**
 * Answers a host while `setUp` runs, and then hands it over to `bridge`. A host allows seconds for its
 * handshake, and a first set-up takes minutes. One that ends within `patienceMs` goes unnoticed.
 * @param {{ setUp: string[], bridge: string[], logPath: string, patienceMs?: number }} options Each command is for Node.
 * @returns {Promise<never>}
 */
export async function standIn({ setUp, bridge, logPath, patienceMs = 5000 }) {
  console.error(`Setting Renderhall up. Its log is ${logPath}`);
  mkdirSync(dirname(logPath), { recursive: true });
  const log = openSync(logPath, 'a');
  // Detached, so that it finishes even if the host gives up.
  const settingUp = spawn(process.execPath, setUp, { detached: true, stdio: ['ignore', log, log] });

  /** @type {Map<string, NodeJS.Timeout | undefined>} */
  const held = new Map();
  /** @type {Message['id']} */
  let handshakeId;
  const answerAt = Date.now() + patienceMs;
  const fromHost = createInterface({ input: process.stdin }).on('close', () => process.exit());
  fromHost.on('line', (line) => {
    const { id, method, params } = parse(line);
    const outcome = outcomeOf({ method, params });
    function answer() {
      send({ id, ...outcome });
      // The bridge needs the handshake too.
      if (method === 'initialize') handshakeId = id;
      else held.delete(line);
    }
    held.set(line, outcome && setTimeout(answer, Math.max(0, answerAt - Date.now())));
  });

  const [code] = await once(settingUp, 'exit');
  if (code !== 0) {
    console.error(readFileSync(logPath, 'utf8').slice(-2000));
    process.exit(1);
  }

  const child = spawn(process.execPath, bridge, { stdio: ['pipe', 'pipe', 'inherit'] });
  /** @param {string} line */
  const toBridge = (line) => child.stdin.write(`${line}\n`);
  for (const [line, timer] of held) {
    clearTimeout(timer);
    toBridge(line);
  }
  fromHost.removeAllListeners('line').on('line', toBridge);
  for await (const line of createInterface({ input: child.stdout })) {
    if (handshakeId === undefined || parse(line).id !== handshakeId) console.log(line);
    else {
      handshakeId = undefined;
      for (const list of ['tools', 'resources']) send({ method: `notifications/${list}/list_changed` });
    }
  }
  process.exit();
}
