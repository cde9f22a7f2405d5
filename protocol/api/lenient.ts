// Understands a model's input that has the wrong type but one clear meaning.
import type { z } from 'zod';

/** Each pass opens one more level of values that were sent as strings. */
const MAX_PASSES = 8;

type Holder = Record<PropertyKey, unknown>;

/** As `safeParse`. Only what the schema refuses is touched, so a null or a string that it accepts keeps its meaning. */
export function parseLeniently<T>(schema: z.ZodType<T>, input: unknown): z.ZodSafeParseResult<T> {
  let parsed = schema.safeParse(input);
  if (parsed.success) return parsed;
  const root = { input: structuredClone(input) };
  for (let pass = 0; pass < MAX_PASSES && !parsed.success; pass += 1) {
    if (!parsed.error.issues.filter((issue) => mend(root, issue)).length) break;
    parsed = schema.safeParse(root.input);
  }
  return parsed;
}

/** Whether it changed anything. */
function mend(root: Holder, issue: z.core.$ZodIssue): boolean {
  const path = ['input', ...issue.path];
  const key = path.pop() as PropertyKey;
  const holder = path.reduce<Holder | undefined>((outer, step) => outer?.[step] as Holder | undefined, root);
  if (typeof holder !== 'object' || !holder) return false;
  const value = holder[key];

  if (issue.code === 'unrecognized_keys') {
    const empty = issue.keys.filter((name) => (value as Holder)[name] === null);
    for (const name of empty) delete (value as Holder)[name];
    return empty.length > 0;
  }
  const meant = meaningOf(value, issue);
  if (meant === value) return false;
  if (meant === undefined) delete holder[key];
  else holder[key] = meant;
  return true;
}

/** Undefined stands for a field that was meant to be left out. */
function meaningOf(value: unknown, issue: z.core.$ZodIssue): unknown {
  if (value === null || value === undefined) return undefined;
  if (issue.code !== 'invalid_type' && issue.code !== 'invalid_union') return value;
  const expected = issue.code === 'invalid_type' ? issue.expected : undefined;
  if (expected === 'string') return Number.isSafeInteger(value) ? String(value) : value;
  if (typeof value !== 'string') return expected === 'array' && typeof value === 'object' ? [value] : value;
  if (!value.trim()) return undefined;

  const decoded = fromJson(expected === 'boolean' ? value.toLowerCase() : value);
  // A lone word or command is a list of one. A list with a mistake in it has no clear meaning.
  if (expected === 'array' && typeof decoded !== 'object') return /^\s*[[{]/.test(value) ? value : [value];
  return decoded === undefined ? value : decoded;
}

function fromJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
