import type { Account } from '../../../../api/src/admin/wire.js';
import { Icon } from '../../shared/icon.js';
import { ask, useLive } from '../api.js';
import { Prompt } from '../parts/action.js';
import { Field } from '../parts/form.js';
import { Search } from '../parts/lists.js';
import { Empty, Staleness, useTitle } from '../parts/page.js';
import type { Query } from '../route.js';
import { Meter, metersOf } from './meters.js';
import './accounts.css';

const MAX_ROWS = 200;

export function AccountsPage({ query }: { query: Query }) {
  useTitle('Accounts');
  const live = useLive<Account[]>('accounts', () => 5000);
  const text = query['query']?.toLowerCase() ?? '';
  const accounts = live.data?.filter(({ id, name }) => id === text || name.toLowerCase().includes(text));

  async function create({ name }: Record<string, string>) {
    const { id } = await ask<{ id: string }>('POST', 'accounts', { name });
    location.hash = `#/accounts/${id}`;
  }
  const body = (
    <Field label="Name" name="name" required maxLength={200} hint="It sees no other account’s jobs or files." />
  );
  return (
    <>
      <div class="heading">
        <h1>Accounts</h1>
        <div class="actions">
          <Prompt primary title="New account" body={body} submit="Create the account" run={create}>
            <Icon name="plus" />
            New account
          </Prompt>
        </div>
      </div>
      <div class="toolbar">
        <Search page="#/accounts" query={query} label="Search accounts" hint="Name or account id" />
      </div>
      <Staleness live={live} />
      {accounts && (
        <div class="card flush">
          {accounts.length > 0 ? (
            <AccountTable accounts={accounts.slice(0, MAX_ROWS)} />
          ) : (
            <Empty icon="search" title={text ? 'No account matches' : 'No accounts yet'} />
          )}
        </div>
      )}
      {accounts && accounts.length > MAX_ROWS && (
        <p class="muted">
          These are the first {MAX_ROWS} of {accounts.length.toLocaleString()}. Search for the rest.
        </p>
      )}
    </>
  );
}

function AccountTable({ accounts }: { accounts: Account[] }) {
  return (
    <table class="accounts linked">
      <thead>
        <tr>
          <th>Account</th>
          {metersOf(accounts[0]!).map(({ name }) => (
            <th>{name}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {accounts.map((account) => (
          <tr key={account.id}>
            <th scope="row">
              <a class="clip" href={`#/accounts/${account.id}`}>
                {account.name}
              </a>
            </th>
            {metersOf(account).map((meter) => (
              <td data-name={meter.name}>
                <Meter {...meter} />
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
