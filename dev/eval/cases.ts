// A case is one YAML or JSON file: a task with hidden tests, or a change to review with its known defects.
import { readdir, readFile, stat } from 'node:fs/promises';
import { join, parse } from 'node:path';
import picomatch from 'picomatch';
import { parse as parseYaml } from 'yaml';
import { z } from 'zod';
import { describeIssues } from '../../protocol/api/problems.ts';
import { requestSchema, text } from '../../protocol/api/request.ts';

const isInside = (path: string) => path.split('/').every((part) => !/^(?:\.{0,2}|\.git)$/i.test(part));
const path = z.string().refine(isInside, 'must be a relative path inside the repository');

const editSchema = z.union([text, z.record(path, z.string())], 'must be a unified diff, or texts by relative path');
export type Edit = z.infer<typeof editSchema>;

const hiddenSchema = z.strictObject({
  command: text,
  files: editSchema.optional(),
  timeoutSeconds: z.number().positive().max(86_400).default(300),
});

const placeSchema = z
  .strictObject({ path, from: z.int().positive(), to: z.int().positive() })
  .refine(({ from, to }) => from <= to, '`from` must not be past `to`');
const defectSchema = z.strictObject({ what: text, places: z.array(placeSchema).min(1) });
export type Defect = z.infer<typeof defectSchema>;

const commonSchema = requestSchema.pick({ repo: true, ref: true, setup: true }).extend({
  task: text,
  trap: text.optional(),
  files: editSchema.optional(),
  solution: editSchema.optional(),
});
const taskSchema = commonSchema.extend({ checks: requestSchema.shape.checks, hidden: hiddenSchema });
const reviewSchema = commonSchema.extend({
  change: editSchema,
  defects: z.array(defectSchema),
  hidden: hiddenSchema.optional(),
});

export type Case = { id: string } & (
  | ({ mode: 'implement' } & z.infer<typeof taskSchema>)
  | ({ mode: 'review' } & z.infer<typeof reviewSchema>)
);

/** `paths` are files, or folders of them. `only` is a glob for their names. */
export async function loadCases(paths: string[], only = '*'): Promise<Case[]> {
  const files = (await Promise.all(paths.map(filesAt)))
    .flat()
    .filter((file) => picomatch.isMatch(parse(file).name, only));
  const cases = new Map<string, Case>();
  for (const file of files) {
    const one = await loadCase(file).catch((error: Error) => {
      throw new Error(`${file} is no valid case. ${error.message}`);
    });
    if (cases.has(one.id)) throw new Error(`Two cases are named ${one.id}. Rename ${file}.`);
    cases.set(one.id, one);
  }
  if (cases.size === 0) throw new Error(`No .yaml or .json file in ${paths.join(', ')} has a name like ${only}.`);
  return [...cases.values()];
}

async function filesAt(path: string): Promise<string[]> {
  if (!(await stat(path)).isDirectory()) return [path];
  const names = (await readdir(path)).filter((name) => /\.(?:ya?ml|json)$/.test(name));
  return names.sort().map((name) => join(path, name));
}

async function loadCase(file: string): Promise<Case> {
  const fields = parseYaml(new TextDecoder().decode(await readFile(file)));
  const isReview = fields?.change !== undefined || fields?.defects !== undefined;
  const parsed = (isReview ? reviewSchema : taskSchema).safeParse(fields);
  if (!parsed.success) throw new Error(describeIssues(parsed.error.issues));
  return { id: parse(file).name, mode: isReview ? 'review' : 'implement', ...parsed.data } as Case;
}
