import { expect, test } from 'vitest';
import { mavenModules, outdatedOutput } from '../../workspace/caches/maven.ts';

const id = (name: string) => `<artifactId>${name}</artifactId>`;
const uses = (name: string) => `<dependencies><dependency>${id(name)}</dependency></dependencies>`;
const child = (name: string, more = '') =>
  `<project><parent>${id('all')}<relativePath>../pom.xml</relativePath></parent>${id(name)}${more}</project>`;
const POMS = {
  'pom.xml': `<project>${id('all')}<dependencyManagement>${uses('app')}</dependencyManagement></project>`,
  'core/pom.xml': child('core'),
  'lib/pom.xml': child('lib', uses('core')),
  'app/pom.xml': child('app', uses('lib')),
  'tool/pom.xml': child('tool'),
};

function outdated(changed: string, poms = {}): string {
  const modules = mavenModules(new Map(Object.entries({ ...POMS, ...poms })));
  const parts = [...outdatedOutput(modules, changed.split(' '))];
  return parts
    .map(([folder, part]) => `${folder || 'root'}${part === 'tests' ? ':tests' : ''}`)
    .sort()
    .join(' ');
}

test('a change outdates its module and all that are built from it', () => {
  expect(outdated('app/src/main/A.java')).toBe('app');
  expect(outdated('core/src/main/A.java')).toBe('app core lib');
  expect(outdated('core/src/test/A.java')).toBe('core:tests');
  expect(outdated('lib/src/main/A.java lib/src/test/A.java')).toBe('app lib');
  for (const path of ['tool/pom.xml', '.mvn/jvm.config', 'src/shared/A.java'])
    expect(outdated(path)).toBe('app core lib root tool');
});

test.each([
  ['names it by a property', uses(['$', '{prefix}-app'].join(''))],
  ['takes sources from another folder', '<build><source>../app/src/main/java</source></build>'],
  ['has it as a plugin', `<build><plugin>${id('app')}</plugin></build>`],
])('a module is outdated with another if it %s', (_, more) => {
  expect(outdated('app/src/main/A.java', { 'tool/pom.xml': child('tool', more) })).toBe('app tool');
});

test("a parent's dependency is that of its children", () => {
  const parent = `<project>${id('all')}${uses('tool')}</project>`;
  expect(outdated('tool/src/main/A.java', { 'pom.xml': parent })).toBe('app core lib root tool');
});

test('tests that are packed for other modules count as sources', () => {
  expect(outdated('lib/src/test/A.java', { 'lib/pom.xml': child('lib', '<goal>test-jar</goal>') })).toBe('app lib');
});

test("a project that is a module's test data outdates that module's tests", () => {
  const poms = { 'tool/src/test/data/pom.xml': `<project>${id('data')}</project>` };
  expect(outdated('tool/src/test/data/src/main/A.java', poms)).toBe('tool/src/test/data tool:tests');
});
