// A session as the API shows it.

import { z } from 'zod';
import type { StoredEntry } from '../ledger/exchange/exchange.ts';
import type { Limitation } from '../ledger/limitations.ts';
import { severitySchema } from '../ledger/reports.ts';
import type { EscalationCause, StoredEscalation } from '../ledger/waiting/escalations.ts';
import type { FailureCause } from '../repository/failures.ts';
import { FAILURE_CODES } from '../repository/failures.ts';
import { budgetSchema, githubSchema, modeSchema } from './request.ts';

/** One of the unions in `protocol/`. Hubo makes these values itself, so the schema need not repeat every case. */
function tagged<T extends { kind: string }>(description: string): z.ZodType<T> {
  return z.looseObject({ kind: z.string() }).describe(description) as unknown as z.ZodType<T>;
}

export const statusSchema = z.enum(['running', 'waiting', 'agreed', 'cancelled', 'failed']);
export type Status = z.infer<typeof statusSchema>;

const itemFields = {
  id: z.string(),
  evidence: z.string(),
  status: z.enum(['open', 'closed', 'withdrawn', 'dismissed']),
  history: z.array(z.object({ round: z.int(), by: z.string(), action: z.string(), evidence: z.string() })),
};

const findingSchema = z.object({
  ...itemFields,
  severity: severitySchema,
  location: z.object({ path: z.string(), line: z.int() }).nullable(),
  claim: z.string(),
  requiredOutcome: z.string(),
  proven: z.boolean().describe('Hubo ran its proof and saw it fail.'),
});
export type Finding = z.infer<typeof findingSchema>;

const critiqueSchema = z.object({
  ...itemFields,
  about: z.string(),
  challenge: z.string(),
  requiredReconciliation: z.string(),
});
export type Critique = z.infer<typeof critiqueSchema>;

const checkSchema = z.object({
  command: z.string(),
  round: z.int(),
  passed: z.boolean(),
  exitCode: z.int().nullable(),
  output: z.string(),
  tests: z
    .object({ passed: z.int(), failed: z.int(), skipped: z.int() })
    .nullable()
    .describe('Null if the output is not that of a known test runner.'),
});
export type Check = z.infer<typeof checkSchema>;

export const escalationSchema = z.object({
  id: z.string(),
  kind: z.enum(['question', 'stalemate', 'budget', 'blocked']),
  question: z.string().describe('Plain text, complete in itself.'),
  cause: tagged<EscalationCause>('What `question` says, as data.'),
  suggestedBudget: z
    .partialRecord(budgetSchema.keyof(), z.number())
    .describe('Limits that let a session with a spent budget go on.'),
  options: z.array(z.string()),
  findingIds: z.array(z.string()),
});
export type Escalation = z.infer<typeof escalationSchema>;

const fileStatSchema = z.object({
  path: z.string(),
  oldPath: z.string().optional().describe('Its name before it was renamed.'),
  added: z.int().nullable().describe('Null for a binary file.'),
  removed: z.int().nullable(),
});
export type FileStat = z.infer<typeof fileStatSchema>;

const commandsRunSchema = z.object({
  count: z.int(),
  last: z.array(z.object({ command: z.string(), ending: z.string() })),
});

const resultSchema = z.object({
  tree: z.string(),
  files: z.array(z.string()),
  diffstat: z
    .array(fileStatSchema)
    .optional()
    .describe(
      'The lines that each file gained and lost. In a follow-up, with the earlier changes that were not applied.',
    ),
  includesEarlier: z.boolean().optional().describe('Whether `diffstat` has such earlier changes.'),
  baseCommit: z.string().optional().describe("The repository's commit that the work began at, if it had one."),
  commits: z
    .array(z.string())
    .optional()
    .describe("The branch's commits of this session and those that it follows up, the oldest first."),
  branch: z.string().nullable(),
  applied: z.boolean(),
  delivered: z.boolean().describe('False if the delivery that was asked for did not succeed.'),
  summary: z.string().describe("From the author's last report."),
  commitMessage: z.string().nullable(),
  remarks: z.array(z.string()).optional().describe("From the challenger's last report. They needed no answer."),
  ran: z
    .object({ author: commandsRunSchema.optional(), challenger: commandsRunSchema.optional() })
    .optional()
    .describe('The commands that Hubo saw each side run, whatever its reports say.'),
  crossCheck: z
    .object({ newTestsFailOnOldCode: z.boolean().nullable(), oldTestsPassOnNewCode: z.boolean().nullable() })
    .describe('Null for a run that did not apply or could not be made.'),
  limitations: z.array(z.string()),
  limitationDetails: z.array(tagged<Limitation>('The limitation at the same index, as data.')),
});
export type Result = z.infer<typeof resultSchema>;

const failureSchema = z.object({
  code: z.enum(FAILURE_CODES),
  message: z.string(),
  cause: tagged<FailureCause>('What `message` says, as data.'),
});

export type Failure = z.infer<typeof failureSchema>;

const usageSchema = z.object({ requests: z.int(), inputTokens: z.int(), outputTokens: z.int(), usd: z.number() });
export type Usage = z.infer<typeof usageSchema>;

const progressSchema = z.object({
  who: z.string().describe('worker, reviewer, critic, delegate or hubo.'),
  doing: z.string().describe('One line, such as "thinking" or "bash: npm test".'),
  since: z.iso.datetime(),
  stalled: z.boolean().describe('It is waiting out an outage, a rate limit or a queue, which `doing` names.'),
});
export type Progress = z.infer<typeof progressSchema>;

export const sessionSchema = z.object({
  id: z.string(),
  mode: modeSchema,
  task: z.string(),
  title: z.string().describe("One line that tells it from other sessions. A review's names its target."),
  repo: z.string().nullable(),
  from: z.string().optional().describe('The session that this one follows up.'),
  github: githubSchema.optional(),
  round: z.int(),
  status: statusSchema,
  progress: progressSchema.nullable(),
  findings: z.array(findingSchema),
  critiques: z.array(critiqueSchema),
  checks: z.array(checkSchema),
  checkCommands: z
    .array(z.string())
    .describe("The session's checks as they stand, without those that the worker names."),
  foundChecks: z
    .array(z.string())
    .optional()
    .describe('The test commands that Hubo has found, while it tries them on the baseline.'),
  escalation: escalationSchema.nullable(),
  decisionPending: z.boolean().describe('A decision on the escalation is stored, and no worker has taken it yet.'),
  hasBegun: z.boolean().describe('Its baseline has been taken, so it can no longer fail.'),
  hasChange: z.boolean().describe('Its files differ from the baseline, or it follows a change that was not applied.'),
  applied: z.boolean().describe('As in `result`, which a cancelled session does not have.'),
  result: resultSchema.nullable(),
  restoredEarlier: z.boolean().optional().describe('The last apply also wrote earlier changes that had been undone.'),
  failure: failureSchema.nullable(),
  usage: usageSchema,
  budget: budgetSchema,
  engines: z.object({ author: z.string(), challenger: z.string() }),
  awaitedAgent: z
    .object({
      side: z.enum(['author', 'challenger']),
      role: z.string(),
      turn: z.int(),
      hasJoined: z.boolean(),
      playsBoth: z.boolean(),
    })
    .nullable()
    .describe('The role whose agent from outside has the move.'),
  minutes: z.number().describe('Time at work so far.'),
  createdAt: z.iso.datetime(),
  links: z.object({ web: z.string(), temporal: z.string() }),
});
export type Session = z.infer<typeof sessionSchema>;

export const sessionPageSchema = z.object({ items: z.array(sessionSchema), next: z.string().nullable() });
export type SessionPage = z.infer<typeof sessionPageSchema>;

const sectionSchema = z.object({ kind: z.string(), title: z.string(), rows: z.array(z.array(z.string())) });
export type Section = z.infer<typeof sectionSchema>;

/** One piece of the exchange. Every string in it is plain text that a user or a model may have written. */
export const exchangeEntrySchema = z.object({
  side: z.enum(['author', 'challenger', 'hubo', 'user']),
  round: z.int(),
  label: z.string().describe('Such as "Work agent · round 0".'),
  heading: z.string().nullable(),
  verdict: z.string().nullable(),
  summary: z.string(),
  sections: z.array(sectionSchema),
  content: tagged<StoredEntry>('All of the above, as data.'),
});
export type ExchangeEntry = z.infer<typeof exchangeEntrySchema>;

/** A server-sent event's name and data. `report` carries the roles' reports and Hubo's summary of the checks. */
export type SessionEvent =
  | { type: 'status'; data: { status: Status; round: number } }
  | { type: 'step'; data: { who: string; round: number; doing: string; usd: number } }
  | { type: 'check'; data: Check }
  | { type: 'escalation'; data: Escalation }
  | { type: 'report' | 'decision' | 'note'; data: ExchangeEntry };

/** An event as it is stored: as the API sends it, but with data in place of sentences. */
export type StoredEvent =
  | Extract<SessionEvent, { type: 'status' | 'step' | 'check' }>
  | { type: 'escalation'; data: StoredEscalation }
  | { type: 'report' | 'decision' | 'note'; data: StoredEntry };

export const problemSchema = z.object({
  type: z.string(),
  title: z.string(),
  status: z.int(),
  code: z.string(),
  detail: z.string(),
  errors: z
    .array(z.object({ field: z.string(), reason: z.string() }))
    .optional()
    .describe('The fields at fault, such as `budget.usd`, each with a reason that a form can show beside it.'),
});
export type Problem = z.infer<typeof problemSchema>;
