export { Database, DatabaseModule, type Transaction } from './database.js';
export { JobState, Prisma } from './generated/client.js';
export type {
  Account,
  ApiKey,
  Asset,
  CacheEntry,
  Charge,
  Job,
  Step,
  Upload,
  Webhook,
  Worker,
} from './generated/client.js';
export { newId } from './ids.js';
export { Locks } from './locks.js';
export { migrate } from './migrate.js';
export { databaseDown, isDatabaseDown } from './outage.js';
