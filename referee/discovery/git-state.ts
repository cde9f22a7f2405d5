// In a checkout the change is neither staged nor committed. A check that asks git for the staged or the committed
// changes, as hooks and CI do, would then pass on no file at all.

const STAGE = 'git add --all';
const COMMIT = `${STAGE} && git -c user.name=Hubo commit --quiet --allow-empty --no-verify --message 'The change'`;

const DIFFS = /\bgit\s+(?:-\S+\s+)*diff\b[^\n;&|]*|\blint-staged\b[^\n;&|]*|\bpre-commit run\b[^\n;&|]*/g;
const OF_COMMITS =
  /(?:[\w})"']\.\.\.?(?:HEAD)?|\b(?:main|master|origin\/\S+|HEAD[~^]\d*) HEAD|--to-ref[ =]HEAD)(?=[\s)"'`]|$)/;
const OF_INDEX =
  /\s--(?:cached|staged)\b|^lint-staged(?!.*--diff\b)|^pre-commit run(?!.*\s(?:-a|--all-files|--files)\b)/;
/** After a generator or a formatter, it asks whether that changed anything. */
const AFTER_A_TOOL = /\S[;&\s]*[;&\n]\s*git diff (?:--exit-code|--quiet)[ \t]*(?:$|[\n;&|])/;

/** The command that puts the change where this check looks for it. Null if any part of it reads the working tree. */
export function gitPreparationFor(check: string): string | null {
  const diffs = check.match(DIFFS) ?? [];
  if (!diffs.length) return null;
  if (diffs.every((diff) => OF_COMMITS.test(diff))) return COMMIT;
  return diffs.every((diff) => OF_INDEX.test(diff)) || (diffs.length === 1 && AFTER_A_TOOL.test(check)) ? STAGE : null;
}
