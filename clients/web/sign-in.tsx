import type { JSX } from 'preact';
import { signInWithToken, useConnection } from './connection.ts';
import { Problem } from './parts/action.tsx';
import { Field, Form } from './parts/form.tsx';
import type { Values } from './parts/values.ts';
import { hasCode, Mistake } from './problems.ts';
import { usePage } from './route.ts';

const NOT_REVOKED = new Mistake(
  'This browser has forgotten its credential, but Hubo did not answer, so a copy of it would still work. ' +
    'Leave this page open, and it will end the credential as soon as Hubo is back.',
);

export function SignIn({ problem }: { problem?: Error }): JSX.Element {
  const { isRevocationDue } = useConnection();
  usePage('Sign in');
  return (
    <div class="card sign-in">
      <h1>Sign in</h1>
      <Problem error={isRevocationDue ? NOT_REVOKED : problem} />
      <p class="muted">
        Open the link that <code>hubo web</code> or <code>npm start</code> prints, or paste the service's token.
      </p>
      <Form onSend={send}>
        <Field
          name="token"
          label="Token"
          hint="HUBO_TOKEN, or the file named token in HUBO_HOME. This browser does not keep it."
          type="password"
          autocomplete="off"
          pattern="\s*[ -~]+\s*"
          required
        />
        <button type="submit" class="primary">
          Sign in
        </button>
      </Form>
    </div>
  );
}

function send(values: Values): Promise<void> {
  return signInWithToken(values.text('token') ?? '').catch((error) => {
    throw hasCode(error, 'unauthorized') ? new Mistake('The token is wrong, or has been revoked.', 'token') : error;
  });
}
