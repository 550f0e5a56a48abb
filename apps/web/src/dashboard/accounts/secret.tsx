import { useState } from 'preact/hooks';
import { ask } from '../api.js';
import { Action, CloseButton, Dialog } from '../parts/action.js';
import { CopyButton } from '../parts/copy-button.js';

type Props = { title: string; secret: string; onClose: () => void; children: string };

export function Secret({ title, secret, onClose, children }: Props) {
  return (
    <Dialog title={title} onClose={onClose}>
      <p>{children}</p>
      <div class="secret listing">
        <code>{secret}</code>
        <CopyButton text={secret} />
      </div>
      <CloseButton>Done</CloseButton>
    </Dialog>
  );
}

export function WebhookSecret({ id }: { id: string }) {
  const [shown, show] = useState<{ secret: string }>();
  return (
    <>
      <Action run={() => ask<{ secret: string }>('GET', `accounts/${id}/webhook-secret`).then(show)}>
        Webhook secret
      </Action>
      {shown && (
        <Secret title="Webhook secret" {...shown} onClose={() => show(undefined)}>
          It signs this account’s webhooks. Their receiver checks them with it.
        </Secret>
      )}
    </>
  );
}
