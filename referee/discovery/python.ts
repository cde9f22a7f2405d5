// Python projects: uv, Poetry and pip, with pytest, unittest or Django's runner.

import {
  type Commands,
  type Ecosystem,
  type Folder,
  has,
  inFolder,
  type Project,
  parsed,
  shellWord,
  valueAt,
} from './project.ts';

const TEST_REQUIREMENTS = [
  ...['requirements-test.txt', 'requirements_test.txt', 'test-requirements.txt', 'requirements/test.txt'],
  ...['requirements/tests.txt', 'tests/requirements.txt', 'requirements-dev.txt', 'requirements_dev.txt'],
  ...['dev-requirements.txt', 'requirements/dev.txt'],
];
const MANIFESTS = ['pyproject.toml', 'setup.py', 'setup.cfg', 'tox.ini', 'requirements.txt', ...TEST_REQUIREMENTS];
const PYTEST_FILES = ['pytest.ini', 'conftest.py', 'tests/conftest.py'];
/** The usual names of the extra or dependency group that tests need, the narrowest first. */
const TEST_GROUPS = ['test', 'tests', 'testing', 'dev'];
const TEST_FILE = /(?:^|\/)(?:test[^/]*|[^/]*_test)\.py$/;
const TEST_PACKAGE = /(?:^|\/)tests?\/__init__\.py$/;
const SAMPLED_TEST_FILES = 5;

type Toml = (folder: Folder, ...keys: string[]) => unknown;

export const python: Ecosystem = {
  files: [...MANIFESTS, ...PYTEST_FILES, 'manage.py', 'uv.lock', 'poetry.lock'],
  async commandsOf(project) {
    if (!has(project, ...MANIFESTS, 'pytest.ini', 'manage.py')) return null;
    const runner = await runnerOf(project);
    if (!runner) return null;
    const { parse } = await import('smol-toml');
    const toml: Toml = (folder, ...keys) => valueAt(parsed(folder.read('pyproject.toml'), parse), ...keys);
    const uvRoot = project.upwards.find(
      (folder) => has(folder, 'uv.lock') && (folder.path === project.path || toml(folder, 'tool', 'uv', 'workspace')),
    );
    const isPoetry = has(project, 'poetry.lock') || toml(project, 'tool', 'poetry') !== undefined;
    const { setup, checks } = uvRoot
      ? withUv(project, uvRoot, runner, toml)
      : (isPoetry ? withPoetry : withPip)(project, runner, toml);
    return {
      setup: setup.map((command) => inFolder(project, command)),
      checks: checks.map((command) => inFolder(project, command)),
    };
  },
};

/** The arguments of `python` that run the tests. With `-m`, the project's folder is on the module path. */
async function runnerOf(project: Project): Promise<string | null> {
  if (has(project, ...PYTEST_FILES) || MANIFESTS.some((name) => /\bpytest\b/.test(project.read(name) ?? '')))
    return '-m pytest';
  if (has(project, 'manage.py')) return 'manage.py test';
  const files = await project.list(['.']);
  const tests = files.filter((path) => TEST_FILE.test(path));
  if (tests.length === 0) {
    // unittest also runs the tests that a package's `__init__.py` defines or imports, whatever their files are called.
    const packages = files.filter((path) => TEST_PACKAGE.test(path)).slice(0, SAMPLED_TEST_FILES);
    const texts = packages.length ? await project.readMore(packages) : [];
    return texts.some((text) => /\bunittest\b|^from \S+ import \*/m.test(text)) ? '-m unittest' : null;
  }
  const samples = await project.readMore(tests.slice(0, SAMPLED_TEST_FILES));
  if (samples.some((text) => /^(?:(?:import|from) pytest\b|(?:async )?def test)/m.test(text))) return '-m pytest';
  // unittest looks only in folders that are packages.
  const plain = ['tests', 'test'].find(
    (folder) => tests.some((path) => path.startsWith(`${folder}/`)) && !files.includes(`${folder}/__init__.py`),
  );
  return plain ? `-m unittest discover -s ${plain}` : '-m unittest';
}

/** The name of the table's entry that the tests need: a usual one, or else any that holds pytest. */
function testGroupIn(table: unknown): string | undefined {
  const names = Object.keys(table ?? {});
  const usual = TEST_GROUPS.filter((name) => names.includes(name));
  return [...usual, ...names].find((name) => /\bpytest\b/.test(JSON.stringify(valueAt(table, name)))) ?? usual[0];
}

function option(flag: string, value: string | undefined): string {
  return value ? ` ${flag} ${shellWord(value)}` : '';
}

function withUv(project: Project, root: Folder, runner: string, toml: Toml): Commands {
  const group = testGroupIn(toml(project, 'dependency-groups'));
  const extra = testGroupIn(toml(project, 'project', 'optional-dependencies'));
  const sync = `uv sync --frozen${option('--group', group === 'dev' ? undefined : group)}${option('--extra', extra)}`;
  // Without `--no-sync`, uv would build the project again in each checkout, which takes a registry.
  return { setup: root.hasInstalled('.venv') ? [] : [sync], checks: [`uv run --no-sync python ${runner}`] };
}

function withPoetry(project: Project, runner: string, toml: Toml): Commands {
  const groups = toml(project, 'tool', 'poetry', 'group');
  const group = testGroupIn(groups);
  const optional = group && valueAt(groups, group, 'optional') ? group : undefined;
  const extra = testGroupIn(
    toml(project, 'project', 'optional-dependencies') ?? toml(project, 'tool', 'poetry', 'extras'),
  );
  const install = `poetry install${option('--with', optional)}${option('--extras', extra)}`;
  return { setup: project.hasInstalled('.venv') ? [] : [install], checks: [`poetry run python ${runner}`] };
}

function withPip(project: Project, runner: string, toml: Toml): Commands {
  const own = ['.venv', 'venv', 'env'].find((name) => project.hasInstalled(`${name}/pyvenv.cfg`));
  if (own) return { setup: [], checks: [`${own}/bin/python ${runner}`] };

  const isPackage = has(project, 'setup.py') || toml(project, 'project') || toml(project, 'build-system');
  const extra = testGroupIn(toml(project, 'project', 'optional-dependencies')) ?? setuptoolsExtra(project);
  const testList = TEST_REQUIREMENTS.find((name) => has(project, name));
  const lists = ['requirements.txt', testList ?? []].flat();
  const groups = toml(project, 'dependency-groups');
  const group = testGroupIn(groups);
  // A group's packages are named one by one, because `pip install --group` needs a newer pip than most virtualenvs get.
  // Beside an extra for tests, the group `dev` would add only linters and the like.
  const packages = new Set(group === 'dev' && extra ? [] : requirementsOf(groups, group));
  if (!extra && !group && !testList) for (const name of toxRequirements(project)) packages.add(name);
  if (runner === '-m pytest') packages.add('pytest');
  const wanted = [
    ...(isPackage ? ['-e', extra ? `.[${extra}]` : '.'] : []),
    ...lists.filter((name) => has(project, name)).flatMap((name) => ['-r', name]),
    ...packages,
  ];
  if (wanted.length === 0) return { setup: [], checks: [`python3 ${runner}`] };
  return {
    setup: [`python3 -m venv .venv && .venv/bin/pip install ${wanted.map(shellWord).join(' ')}`],
    checks: [`.venv/bin/python ${runner}`],
  };
}

/** A dependency group may include other groups. */
function requirementsOf(groups: unknown, name: unknown, including: unknown[] = []): string[] {
  const entries = typeof name === 'string' && !including.includes(name) && valueAt(groups, name);
  if (!Array.isArray(entries)) return [];
  return entries.flatMap((entry) =>
    typeof entry === 'string' ? entry : requirementsOf(groups, valueAt(entry, 'include-group'), [...including, name]),
  );
}

/** The packages of tox's default environment. Left out are options, substitutions and lines like `py39: mock`. */
function toxRequirements(project: Project): string[] {
  const section = (project.read('tox.ini') ?? '').split(/^(?=\[)/m).find((text) => text.startsWith('[testenv]'));
  const [, deps = ''] = /^deps[ \t]*=(.*(?:\n(?:[ \t#].*)?$)*)/m.exec(section ?? '') ?? [];
  const lines = deps.split('\n').map((line) => line.replace(/#.*/, '').trim());
  return lines.filter((line) => /^\w[^:{/]*$/.test(line));
}

function setuptoolsExtra(project: Project): string | undefined {
  const text = `${project.read('setup.py')}\n${project.read('setup.cfg')}`;
  const extras = text.split('extras_require').slice(1).join('\n');
  return TEST_GROUPS.find((name) => new RegExp(`["']${name}["']\\s*:|^${name}\\s*=`, 'm').test(extras));
}
