// Reads the history of a cloned repository.
import { execa } from 'execa';
import type { Change } from '../../../workspace/workspace.ts';

export type Clone = ReturnType<typeof openClone>;

const statuses: Record<string, Change['status']> = { A: 'added', D: 'deleted', R: 'renamed' };

export function openClone(cwd: string) {
  const git = (...args: string[]) => execa('git', ['-c', 'core.quotePath=false', ...args], { cwd, lines: true });
  return {
    commits: async (tip: string, count: number) => (await git('rev-list', '--no-merges', `-${count}`, tip)).stdout,

    filesWith: async (commit: string, pattern: RegExp, glob: string) =>
      (await git('grep', '-lP', pattern.source, commit, '--', glob)).stdout.map((line) =>
        line.slice(commit.length + 1),
      ),

    changes: async (commit: string): Promise<Change[]> =>
      (await git('diff-tree', '-r', '-M', '--name-status', `${commit}^`, commit)).stdout.map((line) => {
        const [status = '', oldPath = '', path = oldPath] = line.split('\t');
        return { path, oldPath, status: statuses[status.charAt(0)] ?? 'modified' };
      }),

    async read(commit: string, paths: string[]): Promise<(Buffer | null)[]> {
      const input = paths.map((path) => `${commit}:${path}\n`).join('');
      const { stdout } = await execa('git', ['cat-file', '--batch'], {
        cwd,
        input,
        encoding: 'buffer',
        stripFinalNewline: false,
      });
      let rest = Buffer.from(stdout);
      return paths.map(() => {
        const start = rest.indexOf('\n') + 1;
        const [, type, size] = /^\w+ (\w+) (\d+)\n/.exec(rest.toString('utf8', 0, start)) ?? [];
        const content = rest.subarray(start, start + Number(size));
        rest = rest.subarray(type ? start + content.length + 1 : start);
        return type === 'blob' ? content : null;
      });
    },
  };
}
