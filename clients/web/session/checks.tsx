import type { JSX } from 'preact';
import type { Check } from '../../../protocol/api/session.ts';
import { asPlainText } from '../../../protocol/text/formats/transcript.ts';
import { testCountsText } from '../../../protocol/text/hubo-findings.ts';
import { firstLine } from '../format.ts';
import { Fold, Paged } from '../parts/lazy.tsx';
import { Output } from '../text/output.tsx';
import { Badge } from '../text/text.tsx';

/** The newest first. A failure of the latest round starts open. */
export function Checks({ checks }: { checks: Check[] }): JSX.Element {
  if (!checks.length) return <p class="empty">No check has run.</p>;
  return (
    <div class="stack">
      <Paged items={[...checks.entries()].reverse()} size={250}>
        {([place, { command, round, passed, exitCode, output, tests }]) => (
          <Fold
            key={place}
            startsOpen={!passed && round === checks.at(-1)?.round}
            summary={
              <>
                <Badge kind={passed ? 'passed' : 'failed'} />
                <span class="clip grow mono">{firstLine(command)}</span>
                <span class="facts">
                  {!passed && <span>{exitCode === null ? 'did not finish' : `exit ${exitCode}`}</span>}
                  <span>round {round}</span>
                </span>
              </>
            }
          >
            {() => (
              <div class="stack run">
                <pre>$ {asPlainText(command)}</pre>
                {tests && <small>{testCountsText(tests)}</small>}
                <Output text={output} passed={passed} />
              </div>
            )}
          </Fold>
        )}
      </Paged>
    </div>
  );
}
