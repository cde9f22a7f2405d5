// What each role hands in through `submit_report`. Unknown fields are refused: a mistyped "findings" beside a CLEAR
// must not be dropped in silence.
import { z } from 'zod';
import { parseLeniently } from '../api/lenient.ts';
import { describeIssues } from '../api/problems.ts';
import type { Mode } from '../api/request.ts';
import type { Side } from './modes.ts';

// Refinements, unlike patterns, stay out of the JSON Schema, which every model call pays for.
const text = z.string().refine((value) => value.trim() !== '', 'must not be blank');
const command = text.refine((value) => !value.includes('\0'), 'must not hold a NUL character');
const list = <T extends z.ZodType>(item: T): z.ZodOptional<z.ZodArray<T>> => z.array(item).optional();

export const severitySchema = z.enum(['critical', 'high', 'medium', 'low']);
export type Severity = z.infer<typeof severitySchema>;

export const proofSchema = z.strictObject({
  command,
  files: list(z.strictObject({ path: text, content: z.string() })),
});
export type Proof = z.infer<typeof proofSchema>;

/** What a proof printed as it failed. `failsOnBaseline` is absent if it could not be tried there. */
export interface ProofResult {
  output: string;
  failsOnBaseline?: boolean;
}

const findingSchema = z.strictObject({
  severity: severitySchema,
  location: z.strictObject({ path: text, line: z.int() }).nullish(),
  claim: text,
  evidence: text,
  requiredOutcome: text,
  proof: proofSchema.optional(),
});
export type NewFinding = z.infer<typeof findingSchema> & { id?: string };

const critiqueSchema = z.strictObject({
  about: text.describe('An F id, or "omission"'),
  challenge: text,
  evidence: text,
  requiredReconciliation: text,
});

const rulingSchema = z.strictObject({ id: text, status: z.enum(['CLOSED', 'WITHDRAWN', 'OPEN']), evidence: text });
export type Ruling = z.infer<typeof rulingSchema> & { proof?: Proof | null };

const responses = (...dispositions: [string, ...string[]]): z.ZodOptional<z.ZodArray<z.ZodType<Response>>> =>
  list(z.strictObject({ id: text, disposition: z.enum(dispositions), evidence: text }));
const verdict = z.enum(['CLEAR', 'FINDINGS']).optional().describe('Required unless you ask a question');
const skipped = list(z.strictObject({ path: text, reason: text }));
const common = {
  summary: text,
  limitations: list(text),
  question: z.strictObject({ text, options: list(text) }).optional(),
};

export const REPORT_SCHEMAS: Record<Mode, Record<Side, z.ZodType<Partial<Report> & { summary: string }>>> = {
  implement: {
    author: z.strictObject({
      ...common,
      responses: responses('FIXED', 'PUSHBACK', 'NEEDS_USER'),
      checks: list(command),
      commitMessage: command.optional(),
    }),
    challenger: z.strictObject({
      ...common,
      verdict,
      rulings: list(rulingSchema.extend({ proof: proofSchema.nullish() })),
      findings: list(findingSchema),
      remarks: list(text),
      skipped,
    }),
  },
  review: {
    author: z.strictObject({
      ...common,
      responses: responses('ACCEPTED', 'REVISED', 'WITHDRAWN', 'DEFENDED', 'NEEDS_USER'),
      findings: list(findingSchema.extend({ id: text.optional().describe('To revise that finding') })),
      withdrawn: list(text),
      skipped,
    }),
    challenger: z.strictObject({
      ...common,
      verdict,
      rulings: list(rulingSchema),
      critiques: list(critiqueSchema),
      remarks: list(text),
    }),
  },
};

export interface Response {
  id: string;
  disposition: string;
  evidence: string;
}

export interface Skipped {
  path: string;
  reason: string;
}

/** Any role's report, with the lists that it left out, or does not have, empty. */
export interface Report {
  summary: string;
  limitations: string[];
  question?: { text: string; options?: string[] };
  verdict?: 'CLEAR' | 'FINDINGS';
  responses: Response[];
  rulings: Ruling[];
  findings: NewFinding[];
  critiques: z.infer<typeof critiqueSchema>[];
  withdrawn: string[];
  skipped: Skipped[];
  /** What a challenger thinks worth saying, but needs no answer to. */
  remarks?: string[];
  /** Absent when the worker's checks stay as they were. */
  checks?: string[];
  /** Absent when it stays as it was. */
  commitMessage?: string;
}

/** The report, or a sentence that says what is wrong with its form. */
export function parseReport(mode: Mode, side: Side, input: unknown): Report | string {
  const parsed = parseLeniently(REPORT_SCHEMAS[mode][side], input);
  if (!parsed.success) return describeIssues(parsed.error.issues);
  const empty = {
    limitations: [],
    responses: [],
    rulings: [],
    findings: [],
    critiques: [],
    withdrawn: [],
    skipped: [],
  };
  return { ...empty, ...parsed.data };
}
