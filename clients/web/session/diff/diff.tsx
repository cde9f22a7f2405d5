import type { JSX } from 'preact';
import { useEffect, useMemo } from 'preact/hooks';
import type { Code } from '../../../../protocol/api/code.ts';
import type { Finding, Session } from '../../../../protocol/api/session.ts';
import { MODES } from '../../../../protocol/ledger/modes.ts';
import { counted } from '../../format.ts';
import { useLoaded } from '../../live.ts';
import { Problem } from '../../parts/action.tsx';
import { Fold, Paged } from '../../parts/lazy.tsx';
import { type DiffFile, diffFiles, wholeFile } from './diff-files.ts';
import { File, Findings, OPEN_LINES } from './file.tsx';
import { Counts, FileList, showFile } from './file-list.tsx';
import { place } from './placement.ts';

const PAGE_FILES = 500;
/** What the roles are told that a pasted target is called. */
const PASTED = 'target';

/** `wanted` is the path of a file to go to. */
export function Diff({ session, wanted }: { session: Session; wanted?: string }): JSX.Element {
  const { id, mode, round, status, progress, findings, hasBegun } = session;
  const ledgerVersion = findings.map(({ history }) => history.length).join();
  const diff = useLoaded(
    async (client) => new TextDecoder().decode(await client.diff(id, true)),
    // Any step of the worker's may have changed it.
    MODES[mode].delivers ? `${round} ${status} ${progress?.since}` : `${hasBegun}`,
  );
  const { value: code, error } = useLoaded((client) => client.code(id), `${hasBegun} ${ledgerVersion}`);
  const text = diff.value;
  const changed = useMemo(() => filesOfPatch(text ?? ''), [text]);
  const files = useMemo(() => (changed.length || !code ? changed : filesUnderReview(code)), [changed, code]);
  const view = useMemo(
    () => code && <Files session={session} files={files} code={code} wanted={wanted} />,
    [files, code, ledgerVersion, wanted],
  );

  if (text === undefined || !view) return <Problem error={diff.error ?? error} />;
  if (files.length || findings.some(({ location }) => location)) return view;
  return <p class="empty">{hasBegun ? 'There is no change to show.' : 'The session has not begun.'}</p>;
}

function filesOfPatch(text: string): DiffFile[] {
  const files = diffFiles(text);
  return files.length || !text ? files : [{ ...wholeFile(PASTED, text), language: 'diff' }];
}

function filesUnderReview({ text, paths }: Code): DiffFile[] {
  if (text !== undefined) return [{ ...wholeFile(PASTED, text), language: 'markdown' }];
  return paths?.files.map((file) => wholeFile(file.path, file.text)) ?? [];
}

function Files({
  session,
  files,
  code,
  wanted,
}: {
  session: Session;
  files: DiffFile[];
  code: Code;
  wanted?: string;
}): JSX.Element {
  const { id, mode, repo, findings } = session;
  useEffect(() => {
    if (wanted) showFile(wanted);
  }, [wanted]);

  const byPath = new Map([
    ...files.map((file) => [file.oldPath, file] as const),
    ...files.map((file) => [file.path, file] as const),
  ]);
  // With no repository, any name that a role gives can only mean the text.
  const fileOf = ({ location }: Finding): DiffFile | undefined =>
    location ? byPath.get(code.text !== undefined && !repo ? PASTED : location.path) : undefined;
  const placedIn = (file?: DiffFile): ReturnType<typeof place>[] =>
    findings
      .filter((finding) => fileOf(finding) === file && (finding.location || finding.status === 'open'))
      .map((finding) =>
        place(finding, file, finding.location ? code.excerpts[finding.id] : undefined, !MODES[mode].delivers),
      );
  const openIn = (file: DiffFile): number =>
    findings.filter((one) => one.status === 'open' && fileOf(one) === file).length;
  const total = (field: 'added' | 'removed'): number => files.reduce((count, file) => count + file[field], 0);

  const heading = (
    <>
      {counted(files.length, 'file')} <Counts added={total('added')} removed={total('removed')} />
    </>
  );
  let linesSoFar = 0;
  return (
    <div class="diff">
      <nav aria-label="Files">
        <Fold class="extra" summary={heading} startsOpen={files.length <= 5 || matchMedia('(width >= 60rem)').matches}>
          {() => (
            <FileList
              sessionId={id}
              files={files.map((file) => ({ ...file, openFindings: openIn(file) }))}
              size={PAGE_FILES}
            />
          )}
        </Fold>
      </nav>
      <div class="stack">
        {!!code.paths?.leftOut && (
          <p class="muted">There was no room to keep {counted(code.paths.leftOut, 'more file')} for this page.</p>
        )}
        <Paged items={files} size={PAGE_FILES} atLeast={files.findIndex(({ path }) => path === wanted) + 1}>
          {(file, index) => {
            linesSoFar = (index ? linesSoFar : 0) + file.lines.length;
            const startsOpen = !index || linesSoFar <= OPEN_LINES || openIn(file) > 0;
            return (
              <File key={file.path} session={session} file={file} placed={placedIn(file)} startsOpen={startsOpen} />
            );
          }}
        </Paged>
        <Findings session={session} placed={placedIn(undefined)} title="Findings on no file that is shown here" />
      </div>
    </div>
  );
}
