export { ObjectMissing } from './bucket.js';
export { contentOf, type Content } from './content.js';
export type { ByteRange } from './download.js';
export { ObjectStore, StorageModule, type StoredObject } from './object-store.js';
export { UploadGone, type MultipartName } from './multipart.js';
export { partBytesFor } from './parts.js';
export { Presigner } from './presigner.js';
export { readFileRange } from './spent-buffers.js';
