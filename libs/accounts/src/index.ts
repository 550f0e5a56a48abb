export { AccessTokens, IssuerUnavailable } from './access-tokens.js';
export { Accounts, LimitChanges, Name, type AccountSummary } from './accounts.js';
export { AccountsModule } from './accounts.module.js';
export { Doorkeeper, type Visitor } from './doorkeeper.js';
export { hashKey, Keys, type KeySummary } from './keys.js';
export { Quotas, type Limits, type Usage } from './quotas.js';
export { Spend, SpendModule } from './spend.js';
export { Turns } from './turns.js';
