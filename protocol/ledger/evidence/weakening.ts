/** A reason to doubt that passing checks mean what they did. Its subject is a path, or a command. */
export interface Weakening {
  concern: Concern;
  subject: string;
  evidence: string;
}

export type Concern = 'files' | 'cross_check' | 'fewer_tests' | 'install' | 'fresh_clone';
