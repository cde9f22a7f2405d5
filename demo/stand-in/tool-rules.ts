// What the APIs ask of a tool's name and schema.
import { z } from 'zod';

export const toolName = z.string().regex(/^[\w-]{1,64}$/);

const words = (list: string): string[] => list.split(' ');

// The keywords of JSON Schema 2020-12, by what they hold.
const ONE_SCHEMA = words(
  'items contains additionalProperties propertyNames not if then else unevaluatedItems unevaluatedProperties contentSchema',
);
const MANY_SCHEMAS = words('properties patternProperties dependentSchemas $defs allOf anyOf oneOf prefixItems');
const VALUE = [
  ...words('$schema $id $ref $anchor $dynamicRef $dynamicAnchor $comment type enum const format required pattern'),
  ...words('multipleOf minimum maximum exclusiveMinimum exclusiveMaximum minLength maxLength minItems maxItems'),
  ...words('uniqueItems minContains maxContains minProperties maxProperties dependentRequired contentEncoding'),
  ...words('contentMediaType title description default deprecated readOnly writeOnly examples'),
];

export const toolSchema = z.looseObject({ type: z.literal('object') }).superRefine((root, context) => {
  const unions = ['oneOf', 'anyOf', 'allOf'].filter((keyword) => keyword in root);
  for (const keyword of unions) context.addIssue(`${keyword} is not supported at the top level`);
  for (const problem of problemsOf(root, root)) context.addIssue(problem);
});

function problemsOf(schema: unknown, root: object): string[] {
  if (typeof schema !== 'object' || schema === null) return [];
  return Object.entries(schema).flatMap(([keyword, value]) => {
    if (ONE_SCHEMA.includes(keyword)) return problemsOf(value, root);
    if (MANY_SCHEMAS.includes(keyword)) return Object.values(value).flatMap((inner) => problemsOf(inner, root));
    if (keyword === '$ref' && !resolves(value, root)) return [`$ref ${value} leads nowhere`];
    // Only llama.cpp asks for this, on both APIs.
    if (keyword === 'pattern' && !/^\^.*\$$/.test(value)) return ["Pattern must start with '^' and end with '$'"];
    return VALUE.includes(keyword) ? [] : [`${keyword} is not a JSON Schema keyword`];
  });
}

function resolves(reference: string, root: object): boolean {
  const [start, ...steps] = reference.split('/');
  return start === '#' && steps.reduce((at, step) => at && Reflect.get(at, step), root) !== undefined;
}
