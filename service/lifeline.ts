// Makes a child process die with its parent. The parent holds one end of a pipe, the lifeline, and the child has the
// other end as descriptor 3. The pipe closes however the parent ends, even by SIGKILL. The child must be spawned with
// `detached`, because its whole process group is killed.

/** A line of shell script that waits in the background for the lifeline to close, and then signals the process group. */
export function watchLifeline(signal: 'KILL' | 'TERM'): string {
  // The watcher ignores the signals that a script may send to its own group, as with `kill 0`.
  return `(trap '' TERM INT HUP; read -r _ <&3; kill -${signal} 0) >/dev/null 2>&1 &`;
}

/** The arguments with which `/bin/sh` runs a command that is killed when the lifeline closes. */
export function withLifeline(command: string[]): string[] {
  return ['-c', `${watchLifeline('KILL')} exec "$@" 3<&-`, 'sh', ...command];
}
