/** The likely cause of a failed command, and so what the user can do about it. */
export type Remedy =
  | { kind: 'timed_out' }
  | { kind: 'missing_program'; program: string | null }
  /** `name` is null where the tool does not say which one. */
  | { kind: 'missing_dependency'; name: string | null }
  | { kind: 'missing_variable'; name: string }
  | { kind: 'missing_server'; port: number | null }
  | { kind: 'needs_docker' }
  | { kind: 'needs_network' }
  | { kind: 'wrong_toolchain' };
