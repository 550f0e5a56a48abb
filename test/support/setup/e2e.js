import buildAndStartServers from './crash.js';
import { loadSetup } from './load.js';

export default async function startStack() {
  await buildAndStartServers();
  await (await loadSetup()).startSharedStack();
}
