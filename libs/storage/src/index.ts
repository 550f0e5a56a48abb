export { ObjectMissing } from './bucket.js';
export type { ByteRange } from './download.js';
export { ObjectStore, StorageModule, type StoredObject } from './object-store.js';
export type { MultipartName } from './multipart.js';
export { cutIntoParts, partBytesFor } from './parts.js';
export { Presigner } from './presigner.js';
export { readFileRange } from './spent-buffers.js';
