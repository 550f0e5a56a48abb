import type { AuthInfo, ServerContext } from '@modelcontextprotocol/server';

/** The key itself goes no further than the check. */
export function authInfoFor(accountId: string): AuthInfo {
  return { clientId: accountId, token: '', scopes: [] };
}

export function accountOf(ctx: ServerContext): string {
  const accountId = ctx.http?.authInfo?.clientId;
  if (!accountId) throw new Error('A request reached MCP without an account.');
  return accountId;
}
