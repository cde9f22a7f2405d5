// Go, Cargo, Maven, Gradle and make.

import { posix } from 'node:path';
import { type Ecosystem, has, inFolder, type Project, pathBetween, shellWord } from './project.ts';

export const go: Ecosystem = {
  files: ['go.mod', 'go.work', 'vendor/modules.txt'],
  commandsOf(project) {
    const [module, workspace] = [project.read('go.mod'), project.read('go.work')];
    if (module === undefined && workspace === undefined) return null;
    // `./...` stops at a nested module, so each module of a workspace is named.
    const used = [...(workspace ?? '').matchAll(/^(?:use)?[ \t]*"?(\.(?:\/[^\s"]*)?)"?[ \t]*(?:\/\/.*)?$/gm)];
    const patterns = used.map(([, folder = '']) => shellWord(`./${posix.join(folder, '...')}`));
    const isVendored = has(project, 'vendor/modules.txt') || project.hasInstalled('vendor/modules.txt');
    const needsModules = !isVendored && (workspace !== undefined || /^require\b/m.test(module ?? ''));
    return {
      setup: needsModules ? [inFolder(project, 'go mod download')] : [],
      checks: [inFolder(project, `go test ${patterns.join(' ') || './...'}`)],
    };
  },
};

export const cargo: Ecosystem = {
  files: ['Cargo.toml'],
  commandsOf(project) {
    const manifest = project.read('Cargo.toml');
    if (manifest === undefined) return null;
    const isWorkspace = /^\[workspace[\].]/m.test(manifest);
    // A user who has built the project has its crates in the cache that commands see.
    const isFetched = project.upwards.some((folder) => folder.hasInstalled('target/debug'));
    const needsCrates = !isFetched && (isWorkspace || /dependencies[\].]/.test(manifest));
    const everyMember = isWorkspace && !/^\s*default-members\b/m.test(manifest);
    return {
      setup: needsCrates ? [inFolder(project, 'cargo fetch')] : [],
      checks: [inFolder(project, everyMember ? 'cargo test --workspace' : 'cargo test')],
    };
  },
};

export const maven: Ecosystem = {
  files: ['pom.xml', 'mvnw'],
  async commandsOf(project) {
    if (!has(project, 'pom.xml')) return null;
    const root = project.upwards.findLast((folder) => folder.read('pom.xml')?.includes('<module>')) ?? project;
    const module = pathBetween(root, project);
    const test = `${has(root, 'mvnw') ? './mvnw' : 'mvn'} -B test${module && ` -pl ${shellWord(module)} -am`}`;
    // `dependency:go-offline` misses the provider that Surefire fetches as it starts. A run of no test gets it.
    const fetch = `${test} -q '-Dtest=*Test*#noSuchTest' -Dsurefire.failIfNoSpecifiedTests=false -DfailIfNoTests=false`;
    return {
      setup: (await hasRunTests(project, 'target/surefire-reports')) ? [] : [inFolder(root, fetch)],
      checks: [inFolder(root, test)],
    };
  },
};

const GRADLE_BUILDS = ['build.gradle', 'build.gradle.kts'];
const GRADLE_SETTINGS = ['settings.gradle', 'settings.gradle.kts'];

export const gradle: Ecosystem = {
  files: [...GRADLE_BUILDS, ...GRADLE_SETTINGS, 'gradlew'],
  async commandsOf(project) {
    // A project with both builds has one set of tests.
    if (!has(project, ...GRADLE_BUILDS, ...GRADLE_SETTINGS) || has(project, 'pom.xml')) return null;
    const root = project.upwards.find((folder) => has(folder, ...GRADLE_SETTINGS, 'gradlew')) ?? project;
    const module = pathBetween(root, project);
    const program = `${has(root, 'gradlew') ? './gradlew' : 'gradle'}${module && ` -p ${shellWord(module)}`}`;
    // Only a test task fetches what tests need at run time. With a filter that matches nothing, it then fails.
    const fetch = `${program} testClasses && { ${program} --continue test --tests NoSuchTest || true; }`;
    return {
      setup: (await hasRunTests(project, 'build/test-results')) ? [] : [inFolder(root, fetch)],
      checks: [inFolder(root, `${program} --offline test`)],
    };
  },
};

/** A user who has run the tests of every module has all that they need in the cache that commands see. */
async function hasRunTests(project: Project, reports: string): Promise<boolean> {
  const tests = (await project.list(['.'])).map((path) => /^((?:(?!src\/)[^/]+\/)*)src\/test\//.exec(path)?.[1]);
  const modules = [...new Set(tests)].filter((folder) => folder !== undefined && folder !== 'buildSrc/');
  return (modules.length ? modules : ['']).every((folder) => project.hasInstalled(`${folder}${reports}`));
}

const MAKEFILES = ['GNUmakefile', 'makefile', 'Makefile'];

export const make: Ecosystem = {
  files: MAKEFILES,
  commandsOf(project) {
    const makefile = MAKEFILES.map((name) => project.read(name)).find((text) => text !== undefined) ?? '';
    const rules = [...makefile.matchAll(/^(\w[\w ./-]*)::?(?![:=])/gm)];
    const targets = rules.flatMap(([, names = '']) => names.split(' '));
    const target = ['test', 'check', 'tests'].find((name) => targets.includes(name));
    return target ? { setup: [], checks: [inFolder(project, `make ${target}`)] } : null;
  },
};
