// The simple commands that a session's checks consist of, through package scripts, make targets and shell scripts.

import { posix } from 'node:path';
import { type Call, callsIn } from '../../referee/weakening/commands.ts';
import { targetOf } from '../../referee/weakening/makefile.ts';
import { jsonField } from '../../referee/weakening/runners.ts';
import { type ShellStep, stepsOf } from './shell-steps.ts';

type Read = (path: string) => Promise<string | undefined>;

/** Each script costs a git process. */
const MAX_SCRIPTS = 20;

export async function stepsOfChecks(checks: string[], read: Read): Promise<ShellStep[]> {
  const scripts = checks.map((text) => ({ text, folder: '.' }));
  const seen = new Set<string>();
  // The loop also visits the scripts that it adds.
  for (const { text, folder } of scripts) {
    for (const call of callsIn(text, folder)) {
      const key = JSON.stringify(call);
      if (
        call.kind === 'program' ||
        call.kind === 'install' ||
        call.kind === 'source' ||
        seen.has(key) ||
        seen.size >= MAX_SCRIPTS
      )
        continue;
      seen.add(key);
      scripts.push({ text: await scriptOf(call, read), folder: call.folder });
    }
  }
  return scripts.flatMap(({ text }) => stepsOf(text));
}

async function scriptOf(call: Exclude<Call, { kind: 'program' | 'install' | 'source' }>, read: Read): Promise<string> {
  switch (call.kind) {
    case 'package': {
      const scripts = jsonField((await read(posix.join(call.folder, 'package.json'))) ?? null, 'scripts') ?? {};
      const names = [`pre${call.name}`, call.name, `post${call.name}`];
      return Object.entries(scripts)
        .flatMap(([name, script]) => (names.includes(name) ? `${script}` : []))
        .join('\n');
    }
    case 'make': {
      const files = await Promise.all(call.files.map(async (path) => ({ path, text: (await read(path)) ?? '' })));
      return targetOf(files, call.target).commands;
    }
    case 'script':
      return /(?:^|\/)[^./]+$|sh$/.test(call.path) ? ((await read(call.path)) ?? '') : '';
  }
}
