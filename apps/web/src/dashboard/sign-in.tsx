import { Brand } from '../shared/brand.js';
import { ask } from './api.js';
import { Field, Form } from './parts/form.js';
import { useTitle } from './parts/page.js';

export function SignIn({ onSignedIn }: { onSignedIn: () => void }) {
  useTitle('Sign in');
  async function signIn({ key }: Record<string, string>) {
    await ask('POST', 'session', { key });
    await ask('GET', 'session').catch(() => {
      throw new Error('The key is right, but the browser kept no cookie. Open the dashboard at its https address.');
    });
    onSignedIn();
  }
  return (
    <main class="sheet">
      <Brand />
      <h1>Sign in to the dashboard</h1>
      <Form submit="Sign in" run={signIn}>
        <Field label="Operator key" name="key" type="password" autocomplete="current-password" required autofocus />
      </Form>
      <small class="muted">
        The key is <code>RENDERHALL_OPERATOR_KEY</code>. If you set none, it was generated, and is in{' '}
        <code>secrets/operator-key</code> in the server’s home, or in <code>/secrets/operator-key</code> in the API’s
        container.
      </small>
    </main>
  );
}
