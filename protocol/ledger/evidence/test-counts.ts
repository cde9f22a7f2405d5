/** How many test cases a command ran, as its runner reported them. All zeros means that the runner found no test. */
export interface TestCounts {
  passed: number;
  /** This includes cases that ended in an error, timed out or were cancelled. */
  failed: number;
  /** This includes cases that are pending, ignored, still to do or expected to fail. */
  skipped: number;
}

/** What `pnpm -r` and Turborepo put before each line of a package's tests, and then the line itself. */
export const PACKAGE_PREFIX = /^([^\s:]+[ :]test(?::[\w-]+)*): (.*)$/;
