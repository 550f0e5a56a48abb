export { guardedFetch, networkFault } from './guarded-fetch.js';
export { vetUrl } from './url-policy.js';
