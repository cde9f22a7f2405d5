// Named tokens, which tell a team's members apart.

import { z } from 'zod';
import { OPERATOR } from './operator.ts';

/** A finding's history names who acted, and a person must not pass there for one of these. */
const RESERVED = [OPERATOR, 'hubo', 'worker', 'reviewer', 'critic', 'delegate'];

export const tokenNameSchema = z
  .string()
  .regex(/^[a-z0-9][a-z0-9._@-]{0,63}$/, 'must be up to 64 of a-z, 0-9 and ._@-, and begin with a letter or digit')
  .refine((name) => !RESERVED.includes(name), `must not be one of ${RESERVED.join(', ')}`);

export const namedTokenSchema = z.object({ name: z.string(), createdAt: z.string() });
export type NamedToken = z.infer<typeof namedTokenSchema>;
