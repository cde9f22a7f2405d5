import { posix } from 'node:path';
import { parseJsonFile } from '../../protocol/api/json.ts';
import { repoConfigSchema } from '../../protocol/api/request.ts';
import type { Baseline } from '../../protocol/repository/baseline.ts';
import { foldersAbove } from '../../protocol/repository/paths.ts';
import { CannotBegin } from '../../service/errors.ts';
import { MEGABYTE } from '../git/system/disk.ts';
import { MAX_RULES_BYTES, type RuleFiles } from './rule-files.ts';

const NAME = 'hubo.json';

/** The nearest `hubo.json` at or above the start folder, in any letter case. Throws `CannotBegin`. */
export async function readRepoConfig(
  files: RuleFiles,
  startFolder: string | undefined,
): Promise<Pick<Baseline, 'config' | 'configPath'>> {
  const named = files.paths.filter((path) => /(^|\/)hubo\.json$/i.test(path));
  const candidates = ['.', ...(startFolder ? foldersAbove(`${startFolder}/`) : [])].reverse().flatMap((folder) => {
    const here = named.filter((path) => posix.dirname(path) === folder);
    return here.find((path) => path.endsWith(NAME)) ?? here[0] ?? [];
  });
  for (const configPath of candidates) {
    const [content] = await files.read([configPath]);
    if (!content) continue;
    if (content === 'too_large') {
      throw new CannotBegin({ kind: 'repo_config_too_large', maxMegabytes: MAX_RULES_BYTES / MEGABYTE });
    }
    try {
      return { config: parseJsonFile(configPath, content, repoConfigSchema), configPath };
    } catch (error) {
      throw new CannotBegin({ kind: 'repo_config_invalid', complaint: (error as Error).message });
    }
  }
  return { config: {} };
}
