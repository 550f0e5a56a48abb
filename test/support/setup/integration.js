import { loadSetup } from './load.js';

export default async function startServers() {
  await (await loadSetup()).startSharedServers();
}
