import type { JSX } from 'preact';
import { signInWithToken } from './connection.ts';
import { Problem, useAction } from './parts/action.tsx';
import { Field, Form } from './parts/form.tsx';
import { usePage } from './route.ts';

export function SignIn({ problem }: { problem?: string }): JSX.Element {
  const action = useAction();
  usePage('Sign in');
  return (
    <div class="card sign-in">
      <h1>Sign in</h1>
      <p class="muted">
        Open the link that <code>hubo web</code> or <code>npm start</code> prints, or paste the service's token.
      </p>
      <Form onSend={(values) => action.run(() => signInWithToken(values.text('token') ?? ''))}>
        <Field label="Token" hint="HUBO_TOKEN, or the file named token in HUBO_HOME. This browser does not keep it.">
          <input name="token" type="password" autocomplete="off" pattern="\s*[ -~]+\s*" required />
        </Field>
        <Problem text={action.error ?? problem} />
        <button type="submit" class="primary" disabled={action.busy}>
          Sign in
        </button>
      </Form>
    </div>
  );
}
