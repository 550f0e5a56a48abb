export { connectTo, type TestClient } from './client.js';
export { tempFolder } from './folders.js';
export { newBucket, newDatabase, startServices, type Services } from './servers.js';
export { sharedStack, startPrivateStack, type PrivateStack, type Stack } from './stack.js';
export { until } from './until.js';
