import { createHash } from 'node:crypto';

export interface Random {
  /** A whole number from `least` to `most`. */
  between(least: number, most: number): number;
  pick<T>(options: readonly T[]): T;
  oneIn(count: number): boolean;
}

/** The same seed gives the same numbers. */
export function seeded(seed: string): Random {
  let drawn = 0;
  const between = (least: number, most: number): number =>
    least + (createHash('sha256').update(`${seed} ${drawn++}`).digest().readUInt32BE() % (most - least + 1));
  return {
    between,
    pick: (options) => options[between(0, options.length - 1)],
    oneIn: (count) => between(1, count) === 1,
  };
}
