import type { JSX } from 'preact';
import type { Session } from '../../../protocol/api/session.ts';
import { accountOf } from '../../../protocol/text/account.ts';
import { Text } from '../parts/text.tsx';

/** The account of an agreed session, but for its open findings, which the page shows in full. */
export function Account({ session }: { session: Session }): JSX.Element {
  const sections = accountOf(session).filter(({ kind }) => kind !== 'findings');
  return (
    <>
      {sections.map(({ kind, title, rows }) => (
        <div key={kind}>
          <h3>{title}</h3>
          <ul>
            {rows.map(([line = '']) => (
              <li key={line}>
                <Text>{line}</Text>
              </li>
            ))}
          </ul>
        </div>
      ))}
    </>
  );
}
