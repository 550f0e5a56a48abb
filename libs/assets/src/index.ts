export { Assets, noSuchAsset, type AssetRecord } from './assets.js';
export { AssetsModule } from './assets.module.js';
export { Links } from './links.js';
export { isText, readTextPage } from './text.js';
export { Tickets } from './tickets.js';
export { Uploads, type StoredUpload } from './uploads.js';
