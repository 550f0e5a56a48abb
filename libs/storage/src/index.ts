export { ObjectMissing } from './bucket.js';
export type { ByteRange } from './download.js';
export { ObjectStore, StorageModule, type StoredObject } from './object-store.js';
