import picomatch from 'picomatch';
import type { Limitation } from '../protocol/ledger/limitations.ts';
import type { RefereeAttempt } from './attempt.ts';

/** As people write them: a folder protects all below it, and a pattern with no slash matches at any depth. */
export function protectionOf(entries: string[]): (path: string) => boolean {
  // A stray space or a Windows separator is likelier than a name or an escape that has one, but both readings protect.
  const globs = [...new Set(entries.flatMap((entry) => [entry, tidied(entry)]))];
  const bareOf = (glob: string): string => glob.replace(/^\.?\//, '').replace(/\/$/, '') || '**';
  const patterns = globs.flatMap((glob) => {
    const bare = bareOf(glob);
    const anchored = glob.replace(/\/$/, '').includes('/') || !/[*?]/.test(bare) ? bare : `**/${bare}`;
    // Brackets are more often part of a name, as in `app/(auth)/[id]`, than a pattern, so both readings protect.
    const literal = anchored.replace(/(?<!\\)[()[\]]/g, '\\$&');
    return [anchored, literal].flatMap((pattern) => [pattern, `${pattern}/**`]);
  });
  const matches = picomatch(patterns, { dot: true, nonegate: true });
  return (path) => {
    const name = path.normalize();
    return matches(path) || matches(name) || globs.some((glob) => `${name}/`.startsWith(`${bareOf(glob)}/`));
  };
}

function tidied(entry: string): string {
  const trimmed = entry
    .normalize()
    .replace(/\p{Cf}/gu, '')
    .trim();
  // No folder's name begins with a closing bracket, so there the backslashes are escapes.
  return /\\[\])]/.test(trimmed) ? trimmed : trimmed.replace(/\s*[\\/]+\s*/g, '/');
}

/** A misspelt entry protects nothing, and the user believes otherwise. */
export async function unmatchedProtection({
  ledger,
  baseline,
  workspace,
}: Pick<RefereeAttempt, 'ledger' | 'baseline' | 'workspace'>): Promise<Limitation[]> {
  const { protect } = ledger.terms;
  if (!protect.length) return [];
  const files = await workspace.files(baseline.tree, ['.']);
  const entries = protect.filter((entry) => !files.some(protectionOf([entry])));
  return entries.length ? [{ kind: 'protection_unmatched', entries }] : [];
}
