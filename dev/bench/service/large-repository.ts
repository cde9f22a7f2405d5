// From the request to the first model call, on a repository whose dependency folder is ten kilobytes for each file.
import { randomBytes } from 'node:crypto';
import { clear, read, report, write } from '../../../demo/replies.ts';
import { put } from '../../../test/support/git.ts';
import { type Figures, Rig } from './rig.ts';

export async function largeRepository(): Promise<Figures> {
  const figures: Figures = {};
  for (const count of [10_000, 100_000]) {
    const measured = await Rig.measure(async (rig) => {
      const files = (folder: string, from: number, length: number, bytes: number): Record<string, string> =>
        Object.fromEntries(
          Array.from({ length }, (_, at) => [
            `${folder}/${Math.floor((from + at) / 100)}/${from + at}.js`,
            randomBytes(bytes / 2).toString('hex'),
          ]),
        );
      const repo = rig.repo({ ...files('src', 0, count, 2048), '.gitignore': 'node_modules\n' });
      for (let from = 0; from < count / 2; from += 1000) put(repo, files('node_modules', from, 1000, 20_480));

      const own: Figures = {};
      for (const nth of ['first', 'second']) {
        const scripts = { worker: [read('src/0/0.js'), write('a.txt', 'new\n'), report()], reviewer: [clear()] };
        const { script, startedAt, wallMs } = await rig.play(scripts, { repo, checks: ['true'] });
        own[`${count} files, ${nth} session: first call, ms`] = (script.requests[0]?.at ?? 0) - startedAt;
        own[`${count} files, ${nth} session: first tool result, ms`] = (script.requests[1]?.at ?? 0) - startedAt;
        own[`${count} files, ${nth} session: agreed, ms`] = wallMs;
      }
      return { ...own, [`${count} files: memory, MB`]: rig.megabytes() };
    });
    Object.assign(figures, measured);
  }
  return figures;
}
