// What a session came to, to be read in thirty seconds. The terminal, the page, MCP, notifications and pull requests
// all show this one account, each in its own medium. Every string in it is plain text that a model may have written.

import type { Check, FileStat, Finding, Result, Section, Session } from '../api/session.ts';
import { MODES } from '../ledger/modes.ts';
import { crossCheckText } from './cross-check.ts';
import { findingRow } from './entries.ts';
import { testCountsText } from './hubo-findings.ts';
import { oneLine } from './shorten.ts';

const MAX_ROWS = 20;
const MAX_COMMAND_CHARACTERS = 60;

/** All but the summary, in the order of reading. A section with no rows is left out. */
export function accountOf(session: Session): Section[] {
  const { mode, status, result, findings } = session;
  const { delivers } = MODES[mode];
  const title = delivers ? 'Open findings' : status === 'agreed' ? 'Canonical review' : 'Review so far, not agreed';
  const settled = delivers && result ? findings.filter((finding) => finding.status !== 'open') : [];
  return [
    { kind: 'findings', title, rows: findings.filter((finding) => finding.status === 'open').map(findingRow) },
    ...(delivers && result ? [filesSection(result)] : []),
    listSection('results', 'Checks', lastChecks(session).map(checkLine)),
    listSection('crossCheck', 'Cross-check', result ? [crossCheckLine(result)].filter(Boolean) : []),
    listSection('ran', 'What the roles really ran', ranLines(session)),
    listSection('caught', 'Caught on the way', atMost(settled.map(caughtLine))),
    listSection('remarks', `The ${MODES[mode].challenger.role}'s remarks`, atMost(result?.remarks ?? [])),
    // Those that the roles state are their word alone, so Hubo's own come first.
    listSection('limitations', 'Limitations', [...limitationsBy(result, 'hubo'), ...limitationsBy(result, 'roles')]),
  ].filter(({ rows }) => rows.length);
}

function listSection(kind: string, title: string, lines: string[]): Section {
  return { kind, title, rows: lines.map((line) => [line]) };
}

function filesSection({ files, diffstat, includesEarlier }: Result): Section {
  if (!diffstat) return listSection('files', 'Changed files', atMost(files));
  const total = (side: 'added' | 'removed'): number => diffstat.reduce((sum, file) => sum + (file[side] ?? 0), 0);
  const count = `${diffstat.length} ${diffstat.length === 1 ? 'file' : 'files'}`;
  const earlier = includesEarlier ? ', with earlier changes that were not applied' : '';
  const title = `Changed ${count}, +${total('added')} -${total('removed')}${earlier}`;
  return listSection('files', title, atMost(diffstat.map(fileLine)));
}

function fileLine({ path, oldPath, added, removed }: FileStat): string {
  return `${oldPath ? `${oldPath} → ` : ''}${path} (${added === null ? 'binary' : `+${added} -${removed}`})`;
}

/** The last run of each check on the agreed tree. A review runs its checks once. */
function lastChecks({ mode, result, round, checks }: Session): Check[] {
  const runs = checks.filter((check) => result && (check.round === round || !MODES[mode].delivers));
  return [...new Map(runs.map((check) => [check.command, check])).values()];
}

function checkLine({ command, passed, tests }: Check): string {
  return `${oneLine(command)}: ${passed ? 'passed' : 'failed'}${tests ? ` (${testCountsText(tests)})` : ''}`;
}

function crossCheckLine({ crossCheck }: Result): string {
  // The limitations name the files, and the runs that could not be made.
  return crossCheckText({ ...crossCheck, objections: [], notDone: [] });
}

/** A summary may claim runs that never happened, and a CLEAR needs no run at all. */
function ranLines({ mode, result }: Session): string[] {
  return (['author', 'challenger'] as const).flatMap((side) => {
    const ran = result?.ran?.[side];
    if (!ran) return [];
    const { count, last } = ran;
    const total = `${MODES[mode][side].role}: ${count || 'no'} ${count > 1 ? 'commands' : 'command'}`;
    const commands = last.map(({ command, ending }) => `${oneLine(command, MAX_COMMAND_CHARACTERS)} (${ending})`);
    return last.length ? `${total}${count > last.length ? ', ending with' : ':'} ${commands.join('; ')}` : total;
  });
}

function caughtLine(finding: Finding): string {
  const { id, severity, location, claim } = finding;
  const place = location ? `, ${location.path}:${location.line}` : '';
  return `${id} (${severity}${place}), ${fateOf(finding)}: ${oneLine(claim)}`;
}

export function fateOf({ status, proven, history }: Finding): string {
  if (status === 'dismissed') return 'dismissed by the user';
  if (status === 'withdrawn') return 'withdrawn by the reviewer';
  const answer = history.findLast(({ by }) => by === MODES.implement.author.role)?.action;
  if (answer === 'FIXED' || history.at(-1)?.by === 'hubo') return proven ? 'proven and fixed' : 'fixed';
  return 'accepted by the reviewer with no fix';
}

function limitationsBy(result: Result | null, source: 'hubo' | 'roles'): string[] {
  const isByRole = (at: number): boolean => result?.limitationDetails[at]?.kind === 'stated_by_role';
  return result?.limitations.filter((_, at) => isByRole(at) === (source === 'roles')) ?? [];
}

function atMost(lines: string[]): string[] {
  return lines.length > MAX_ROWS + 1 ? [...lines.slice(0, MAX_ROWS), `and ${lines.length - MAX_ROWS} more`] : lines;
}
