import { loadSetup } from './load.js';

export default async function stopEverything() {
  await (await loadSetup()).stopShared();
}
