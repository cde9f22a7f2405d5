import { z } from 'zod';
import { existingPlace, explainingFailures } from '../../workspace/checkout/confined-paths.ts';
import { fitPage } from './lines.ts';
import { globFilter, nameOf, ripgrep } from './ripgrep.ts';
import type { FileTool } from './tool.ts';

const MAX_PATHS = 500;

const input = z.object({ pattern: z.string(), path: z.string().optional() });

export const glob: FileTool<z.infer<typeof input>> = {
  description: 'List the files below path that match a glob: src/**/*.ts, or *.md at any depth. Skips ignored files.',
  input,
  run: ({ pattern, path = '.' }, context) =>
    explainingFailures(path, async () => {
      const place = await existingPlace(path, context);
      const matches = globFilter(pattern, place, context);
      const found: string[] = [];
      await ripgrep({ place, options: ['--files', '--null'], separator: 0 }, context, (file) => {
        if (matches(file)) found.push(nameOf(file, place, context));
        return found.length <= MAX_PATHS;
      });
      if (found.length === 0) return { text: 'No files match. To look inside an ignored folder, give it as path.' };
      const page = fitPage(found.sort().slice(0, MAX_PATHS));
      if (page.length < found.length) page.push(`[Stopped at ${page.length} files. Narrow the pattern or path.]`);
      return { text: page.join('\n') };
    }),
};
