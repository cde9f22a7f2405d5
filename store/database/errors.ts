/** PostgreSQL cannot be used just now. If this ends a commit, the commit may have happened or not. */
export class DatabaseUnavailable extends Error {
  constructor(cause: string) {
    super(`The database is not available (${cause}).`);
  }
}
