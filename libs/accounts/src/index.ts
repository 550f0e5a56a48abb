export { Accounts, AccountsModule, hashKey } from './accounts.js';
export { AccessTokens, IssuerUnavailable } from './access-tokens.js';
