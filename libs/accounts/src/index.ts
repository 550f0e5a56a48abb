export { Accounts, AccountsModule, hashKey } from './accounts.js';
