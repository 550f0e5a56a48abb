import { useState } from 'preact/hooks';
import type { AccountDetail, Key } from '../../../../api/src/admin/wire.js';
import { Icon } from '../../shared/icon.js';
import { Badge } from '../../shared/status.js';
import { ask } from '../api.js';
import { Prompt } from '../parts/action.js';
import { Field } from '../parts/form.js';
import { Ago, Card, Empty } from '../parts/page.js';
import { Secret } from './secret.js';

export function Keys({ id, keys }: AccountDetail) {
  const [secret, setSecret] = useState<string>();
  async function create({ name }: Record<string, string>) {
    setSecret((await ask<{ key: string }>('POST', `accounts/${id}/keys`, { name })).key);
  }
  const body = <Field label="Name" name="name" required maxLength={200} hint="Who or what will use it." />;
  const add = (
    <Prompt small title="New key" body={body} submit="Create the key" run={create}>
      <Icon name="plus" />
      New key
    </Prompt>
  );

  return (
    <Card title="Keys" aside={add}>
      {keys.length === 0 ? (
        <Empty icon="plus" title="No keys yet">
          An agent signs in to this account with a key.
        </Empty>
      ) : (
        <table class="keys">
          <thead>
            <tr>
              <th>Name</th>
              <th>Created</th>
              <th>Last used</th>
              <th>
                <span class="unseen">Action</span>
              </th>
            </tr>
          </thead>
          <tbody>
            {keys.map((key) => (
              <KeyRow key={key.id} {...key} />
            ))}
          </tbody>
        </table>
      )}
      {secret && (
        <Secret title="Copy the key now" secret={secret} onClose={() => setSecret(undefined)}>
          It is not stored, so it cannot be shown again.
        </Secret>
      )}
    </Card>
  );
}

function KeyRow({ id, name, createdAt, usedAt, revokedAt }: Key) {
  const body = (
    <p>
      Whatever uses <strong>{name}</strong> is refused from now on. This cannot be undone.
    </p>
  );
  return (
    <tr class={revokedAt && 'muted'}>
      <th scope="row">{name}</th>
      <td>
        <Ago time={createdAt} />
      </td>
      <td>{usedAt ? <Ago time={usedAt} /> : 'never'}</td>
      <td class="number">
        {revokedAt ? (
          <Badge tone="calm" icon="barred">
            Revoked
          </Badge>
        ) : (
          <Prompt
            small
            label={`Revoke ${name}`}
            title="Revoke this key?"
            body={body}
            submit="Revoke the key"
            tone="bad"
            run={() => ask('DELETE', `keys/${id}`)}
          >
            Revoke
          </Prompt>
        )}
      </td>
    </tr>
  );
}
