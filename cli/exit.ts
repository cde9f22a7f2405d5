export const EXIT = { agreed: 0, findings: 1, wrongCall: 2, waiting: 3, failed: 4, notDelivered: 5, detached: 130 };

/** The command was called wrongly, so the same call would fail again. */
export class UsageError extends Error {}
