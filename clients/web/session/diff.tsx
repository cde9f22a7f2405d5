import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Mode } from '../../../protocol/api/request.ts';
import type { Finding, Session } from '../../../protocol/api/session.ts';
import { asPlainText } from '../../../protocol/text/formats/transcript.ts';
import { counted, showControlCharacters } from '../format.ts';
import { usePolled } from '../live.ts';
import { Problem } from '../parts/action.tsx';
import { Fold, Paged } from '../parts/lazy.tsx';
import { type DiffFile, type DiffLine, diffFiles } from './diff-files.ts';
import { Item } from './ledger.tsx';

/** The browser lays out only the blocks that are in view. */
const BLOCK_LINES = 100;
/** Past this many lines, files start folded, and a file shows the rest when asked. */
const OPEN_LINES = 20_000;
/** A minified file can be one line of megabytes. */
const MAX_LINE_CHARACTERS = 10_000;

export function Diff({ session }: { session: Session }): JSX.Element {
  const { id, mode, round, status, usage, findings } = session;
  const { value: text, error } = usePolled(
    async (client) => new TextDecoder().decode(await client.diff(id, true)),
    // A diff is stored before the first model call, and at each report, pause and end.
    { isFinal: () => true, version: `${usage.requests > 0} ${round} ${status}` },
  );
  const files = useMemo(() => diffFiles(text ?? ''), [text]);
  const ledgerVersion = findings.map(({ history }) => history.length).join();
  const view = useMemo(() => <Files files={files} findings={findings} mode={mode} />, [files, ledgerVersion]);

  if (text === undefined) return <Problem text={error} />;
  if (!text) return <p class="empty">There is no change to show.</p>;
  return files.length ? view : <pre class="card output">{asPlainText(text)}</pre>;
}

function Files({ files, findings, mode }: { files: DiffFile[]; findings: Finding[]; mode: Mode }): JSX.Element {
  const paths = new Set(files.map(({ path }) => path));
  const elsewhere = findings.filter(({ status, location }) => status === 'open' && !paths.has(location?.path ?? ''));
  const total = (field: 'added' | 'removed'): number => files.reduce((count, file) => count + file[field], 0);
  let linesSoFar = 0;
  return (
    <div class="stack">
      <p class="facts">
        {counted(files.length, 'file')} <Counts added={total('added')} removed={total('removed')} />
      </p>
      <Findings findings={elsewhere} mode={mode} />
      <Paged items={files} size={500}>
        {(file, index) => {
          linesSoFar = (index ? linesSoFar : 0) + file.lines.length;
          const own = findings.filter(({ location }) => location?.path === file.path);
          const startsOpen = !index || linesSoFar <= OPEN_LINES || own.some(({ status }) => status === 'open');
          return (
            <Fold key={file.path} class="card fold file" summary={<FileName file={file} />} startsOpen={startsOpen}>
              {() => <FileBody file={file} findings={own} mode={mode} />}
            </Fold>
          );
        }}
      </Paged>
    </div>
  );
}

function FileName({ file }: { file: DiffFile }): JSX.Element {
  return (
    <>
      <span class="grow path">
        <b class="mono">{showControlCharacters(file.path)}</b>{' '}
        <span class="muted">{showControlCharacters(file.remarks.join(', '))}</span>
      </span>
      <Counts added={file.added} removed={file.removed} />
    </>
  );
}

function FileBody({ file, findings, mode }: { file: DiffFile; findings: Finding[]; mode: Mode }): JSX.Element {
  const numberOf = (line: DiffLine): number | undefined => (file.isDeleted ? line.before : line.after);
  const shownLines = new Set(file.lines.slice(0, OPEN_LINES).map(numberOf));
  const atLine = new Map<number | undefined, Finding[]>();
  for (const finding of findings) {
    // A finding at a line that is not shown goes to the top of its file.
    const line = shownLines.has(finding.location?.line) ? finding.location?.line : 0;
    atLine.set(line, [...(atLine.get(line) ?? []), finding]);
  }
  const blocks = Array.from({ length: Math.ceil(file.lines.length / BLOCK_LINES) }, (_, block) =>
    file.lines.slice(block * BLOCK_LINES, (block + 1) * BLOCK_LINES),
  );

  const row = (line: DiffLine): JSX.Element | JSX.Element[] => {
    const code = (
      <div class={`line ${line.kind}`} data-before={line.before} data-after={line.after}>
        {showControlCharacters(line.text.slice(0, MAX_LINE_CHARACTERS))}
        {line.text.length > MAX_LINE_CHARACTERS && <i class="muted"> (the line goes on; hubo diff has it all)</i>}
      </div>
    );
    const here = atLine.get(numberOf(line));
    return here ? [code, <Findings key="findings" findings={here} mode={mode} />] : code;
  };
  return (
    <>
      <Findings findings={atLine.get(0) ?? []} mode={mode} />
      {!blocks.length && (
        <p class="empty">No lines to show: it is binary or empty, or only its name or mode changed.</p>
      )}
      <Paged items={blocks} size={OPEN_LINES / BLOCK_LINES}>
        {(lines) => (
          <div class="lines" style={{ '--lines': lines.length }}>
            {lines.map(row)}
          </div>
        )}
      </Paged>
    </>
  );
}

function Findings({ findings, mode }: { findings: Finding[]; mode: Mode }): JSX.Element | null {
  return findings.length ? (
    <div class="stack findings">
      {findings.map((finding) => (
        <Item key={finding.id} item={finding} mode={mode} startsOpen={finding.status === 'open'} />
      ))}
    </div>
  ) : null;
}

function Counts({ added, removed }: { added: number; removed: number }): JSX.Element {
  return (
    <span class="counts">
      <span class="plus">+{added.toLocaleString('en')}</span> <span class="minus">−{removed.toLocaleString('en')}</span>
    </span>
  );
}
