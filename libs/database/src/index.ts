export { Database, DatabaseModule, type Transaction } from './database.js';
export { JobState, Prisma } from './generated/client.js';
export type { Account, Asset, CacheEntry, Job, Step, Upload } from './generated/client.js';
export { newId } from './ids.js';
export { migrate } from './migrate.js';
