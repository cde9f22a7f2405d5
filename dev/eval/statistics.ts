// Intervals are at 95%.
const Z = 1.96;

export const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

/** Wilson's interval for a share, which stays accurate for few cases and for shares near 0 or 1. */
export function shareInterval(hits: number, total: number): [number, number] {
  const centre = (hits + Z ** 2 / 2) / (total + Z ** 2);
  const radius = (Z / (total + Z ** 2)) * Math.sqrt((hits * (total - hits)) / total + Z ** 2 / 4);
  return [Math.max(0, centre - radius), Math.min(1, centre + radius)];
}

/** The mean, and how far its interval reaches by the normal approximation. One value gives no interval. */
export function meanAndMargin(values: number[]): [number, number | undefined] {
  const { length } = values;
  const mean = sum(values) / length;
  const variance = sum(values.map((value) => (value - mean) ** 2)) / (length - 1);
  return [mean, length > 1 ? Z * Math.sqrt(variance / length) : undefined];
}

/** The exact, two-sided sign test: the chance of a split this uneven if better and worse were equally likely. */
export function signTest(better: number, worse: number): number {
  const total = better + worse;
  // Logarithms, because 2 to the power of a large benchmark's size is past the range of a number.
  let logChance = -total * Math.LN2;
  let tail = 0;
  for (let count = 0; count <= Math.min(better, worse); count++) {
    tail += Math.exp(logChance);
    logChance += Math.log((total - count) / (count + 1));
  }
  return Math.min(1, 2 * tail);
}
