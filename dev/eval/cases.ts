// A case is one YAML or JSON file that names a commit: one to make again from its description, or one to review.
import { readdir, readFile, stat } from 'node:fs/promises';
import { join, parse } from 'node:path';
import { parse as parseYaml } from 'yaml';
import { z } from 'zod';
import { describeIssues } from '../../protocol/api/problems.ts';
import { requestSchema, text } from '../../protocol/api/request.ts';

const commitId = z.string().regex(/^[\da-f]{40}$/, 'must be the full id of a commit');
const isInside = (path: string): boolean => path.split('/').every((part) => !/^(?:\.{0,2}|\.git)$/i.test(part));

const commonSchema = requestSchema.pick({ setup: true, checks: true }).extend({
  repo: text.refine((repo) => !repo.startsWith('-'), 'must be a URL or a path'),
  commit: commitId,
});
const taskSchema = commonSchema.extend({ task: text, from: commitId.optional() }).strict();
const defectSchema = z.strictObject({
  what: text,
  fixedBy: commitId.optional(),
  probe: z.record(z.string().refine(isInside, 'must be a relative path inside the repository'), z.string()),
});
const reviewSchema = commonSchema.extend({ defect: defectSchema.nullable() }).strict();

type Half = 'tuning' | 'held-back';
type Described = { id: string } & (
  | ({ mode: 'implement' } & z.infer<typeof taskSchema>)
  | ({ mode: 'review' } & z.infer<typeof reviewSchema>)
);
export type Case = Described & { half: Half };

export function kindOf(one: Described): 'task' | 'regression' | 'stood' {
  return one.mode === 'implement' ? 'task' : one.defect ? 'regression' : 'stood';
}

/** `paths` are files, or folders of them. */
export async function loadCases(paths: string[]): Promise<Case[]> {
  const cases = new Map<string, Described>();
  for (const file of (await Promise.all(paths.map(filesAt))).flat()) {
    const one = await loadCase(file).catch((error: Error) => {
      throw new Error(`${file} is no valid case. ${error.message}`);
    });
    if (cases.has(one.id)) throw new Error(`Two cases are named ${one.id}. Rename ${file}.`);
    cases.set(one.id, one);
  }
  return [...cases.values()].map((one, _, all) => ({ ...one, half: halfOf(one, all) }));
}

/** Cases of one kind go to the two halves by turns, in the order of their commits' ids, which nobody chose. */
function halfOf(one: Described, all: Described[]): Half {
  const before = all.filter((other) => kindOf(other) === kindOf(one) && other.commit < one.commit);
  return before.length % 2 ? 'held-back' : 'tuning';
}

async function filesAt(path: string): Promise<string[]> {
  if (!(await stat(path)).isDirectory()) return [path];
  const names = (await readdir(path)).filter((name) => /\.(?:ya?ml|json)$/.test(name));
  return names.sort().map((name) => join(path, name));
}

async function loadCase(file: string): Promise<Described> {
  const fields = parseYaml(new TextDecoder().decode(await readFile(file)));
  const isTask = fields?.task !== undefined;
  const parsed = (isTask ? taskSchema : reviewSchema).safeParse(fields);
  if (!parsed.success) throw new Error(describeIssues(parsed.error.issues));
  return { id: parse(file).name, mode: isTask ? 'implement' : 'review', ...parsed.data } as Described;
}
