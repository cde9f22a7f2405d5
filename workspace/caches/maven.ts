// Which of Maven's compiled classes a change cannot have affected. Maven's own test for that is not enough: it leaves
// the copy of a deleted resource behind, and a command can run classes without asking Maven at all.

import { posix } from 'node:path';
import type { RawPath } from '../../protocol/repository/git.ts';

export interface MavenModule {
  /** From the repository's root, which is ''. */
  folder: RawPath;
  /** The folders of the modules that it is built from, such as its parent and its dependencies. */
  uses: RawPath[];
  /** Whether nothing but its own tests is built from `src/test`. */
  hasTestsApart: boolean;
}

/** The parts of a module's `target` that compiling makes. Archives and reports are not among them. */
export const MAVEN_OUTPUT = /^(?:(?:test-)?classes|generated-(?:test-)?sources|maven-status)(?:\/|$)/;
export const MAVEN_TEST_OUTPUT = /^(?:test-classes|generated-test-sources|maven-status\/[^/]+\/testCompile)(?:\/|$)/;

const NOT_A_DEPENDENCY = /<!--.*?-->|<(dependencyManagement|exclusions|relativePath|modules|scm)>.*?<\/\1>/gs;
/** Such as `../core/src/main/java`, or `${root}/core/src`. */
const FOREIGN_SOURCES = /\.\.\/[^<]*\bsrc\b|\}\/[^<]+\/src\b/;

/** `poms` has the text of each `pom.xml` by its path. Where a text leaves doubt, the module uses all others. */
export function mavenModules(poms: Map<RawPath, string>): MavenModule[] {
  const modules = [...poms].map(([path, whole]) => {
    const text = whole.replace(NOT_A_DEPENDENCY, '');
    const ownPart = text.replace(/<(parent|dependencies|build|profiles|reporting)>.*?<\/\1>/gs, '');
    return { folder: posix.dirname(`/${path}`).slice(1), text, name: artifactsIn(ownPart)[0] ?? '$' };
  });
  const hasTestsApart = !modules.some(({ text }) => /test-jar|<sourceDirectory>/.test(text));
  return modules.map(({ folder, text }) => {
    const named = artifactsIn(text);
    const usesAll = FOREIGN_SOURCES.test(text) || named.some((name) => name.includes('$'));
    const used = modules.filter(({ name }) => usesAll || name.includes('$') || named.includes(name));
    return { folder, uses: used.map((module) => module.folder).filter((other) => other !== folder), hasTestsApart };
  });
}

function artifactsIn(text: string): string[] {
  return [...text.matchAll(/<artifactId>([^<]*)/g)].map(([, name = '']) => name.trim());
}

/** What is out of date in each module's output, by its folder. A module that is not listed is wholly up to date. */
export function outdatedOutput(modules: MavenModule[], changed: RawPath[]): Map<RawPath, 'tests' | 'all'> {
  const outdated = new Map<RawPath, 'tests' | 'all'>();
  for (const path of changed) {
    // There is more than one if a module's tests have a project as their data.
    const owners = modules.filter(({ folder }) => path.startsWith(posix.join(folder, 'src/')));
    // A pom, or any other file outside the sources, may bear on how every module is built.
    if (!owners.length || path.endsWith('/pom.xml')) return new Map(modules.map(({ folder }) => [folder, 'all']));
    for (const { folder, hasTestsApart } of owners) {
      const isTest = hasTestsApart && path.startsWith(posix.join(folder, 'src/test/'));
      outdated.set(folder, isTest ? (outdated.get(folder) ?? 'tests') : 'all');
    }
  }
  const spreading = [...outdated].filter(([, part]) => part === 'all').map(([folder]) => folder);
  for (const source of spreading) {
    for (const { folder, uses } of modules) {
      if (!uses.includes(source) || outdated.get(folder) === 'all') continue;
      outdated.set(folder, 'all');
      spreading.push(folder);
    }
  }
  return outdated;
}
