import { join, resolve } from 'node:path';
import { normalizePackageName } from '../../package-url.ts';
import { asArray, asRecord, asString, asStrings, getTable } from '../project-files.ts';
import { readToml } from '../toml.ts';
import { DEFAULT_ORIGIN, type DependencyOrigin } from '../types.ts';
import {
  DEVELOPMENT_GROUP,
  getPinnedVersion,
  type PythonDependency,
  parseRequirement,
  type Requirement,
} from './requirements.ts';

type Table = Record<string, unknown>;

export const readPyproject = (directory: string): Table => readToml(join(directory, 'pyproject.toml'));

/** Poetry's own syntax: `NAME = "^1.2"`, a table, or a list of tables with markers. A bare version is exact. */
function parsePoetryTable(table: unknown, file: string): Requirement[] {
  return Object.entries(asRecord(table))
    .filter(([name]) => name !== 'python')
    .flatMap(([name, values]) =>
      [values].flat().map((value) => {
        const range = (asString(value) ?? asString(asRecord(value).version))?.replaceAll(' ', '');
        const version = getPinnedVersion(range?.replace(/^(?=\d[^|]*$)/, '=='));
        const marker = asString(asRecord(value).markers);
        return { name: normalizePackageName('pypi', name), version, range, marker, origin: DEFAULT_ORIGIN, file };
      }),
    );
}

/** Returns the function that gives a package's origin according to the `[tool.uv]` and `[tool.poetry]` tables. */
function createOriginResolver(directories: string[]): (name: string) => DependencyOrigin {
  const tools = directories.map((directory) => ({ directory, tool: getTable(readPyproject(directory), 'tool') }));
  const indexes = tools
    .flatMap(({ tool }) => [...asArray(getTable(tool, 'uv').index), ...asArray(getTable(tool, 'poetry').source)])
    .map(asRecord);
  const implicitIndex = indexes.find(({ url, explicit, priority }) => url && !explicit && priority !== 'explicit');
  const origins = new Map<string, DependencyOrigin>();
  for (const { directory, tool } of tools) {
    const groups = Object.values(getTable(tool, 'poetry', 'group'));
    const tables = [
      getTable(tool, 'uv', 'sources'),
      ...[tool.poetry, ...groups].map((group) => getTable(group, 'dependencies')),
    ];
    for (const [rawName, value] of tables.flatMap((table) => Object.entries(table))) {
      const { git, url, path, workspace, index, source } = asRecord([value].flat()[0]);
      const setOrigin = (origin: DependencyOrigin) =>
        origins.getOrInsert(normalizePackageName('pypi', rawName), origin);
      if (typeof git === 'string') setOrigin({ kind: 'git', url: git });
      else if (typeof url === 'string') setOrigin({ kind: 'url', url });
      else if (typeof path === 'string') setOrigin({ kind: 'local', path: resolve(directory, path) });
      else if (workspace) setOrigin({ kind: 'local' });
      else if (/^pypi$/i.test(String(source))) setOrigin(DEFAULT_ORIGIN);
      else if (index ?? source)
        setOrigin({ kind: 'registry', url: asString(indexes.find(({ name }) => name === (index ?? source))?.url) });
    }
  }
  return (name) =>
    origins.get(name) ?? (implicitIndex ? { kind: 'registry', url: asString(implicitIndex.url) } : DEFAULT_ORIGIN);
}

/** @param root The workspace root, whose sources and indexes the member inherits. */
export function readPyprojectDependencies(directory: string, root: string): PythonDependency[] {
  const file = join(directory, 'pyproject.toml');
  const pyproject = readPyproject(directory);
  const project = getTable(pyproject, 'project');
  const poetry = getTable(pyproject, 'tool', 'poetry');
  const parseList = (list: unknown): Requirement[] =>
    asStrings(list).flatMap((text) => parseRequirement(text, file) ?? []);
  const extras = Object.entries(getTable(project, 'optional-dependencies'));
  const runtimeRequirements = [
    ...parseList(project.dependencies),
    ...parsePoetryTable(poetry.dependencies, file),
    ...extras.flatMap(([name, list]) => (DEVELOPMENT_GROUP.test(name) ? [] : parseList(list))),
  ];
  const developmentRequirements = [
    ...extras.flatMap(([name, list]) => (DEVELOPMENT_GROUP.test(name) ? parseList(list) : [])),
    ...Object.values(getTable(pyproject, 'dependency-groups')).flatMap(parseList),
    ...parseList(getTable(pyproject, 'tool', 'uv')['dev-dependencies']),
    ...Object.values(getTable(poetry, 'group')).flatMap((group) =>
      parsePoetryTable(asRecord(group).dependencies, file),
    ),
    ...parsePoetryTable(poetry['dev-dependencies'], file),
  ];
  const resolveOrigin = createOriginResolver([directory, root]);
  // An extra can require other extras of the project itself.
  const ownName = normalizePackageName('pypi', asString(project.name) ?? '');
  return [runtimeRequirements, developmentRequirements].flatMap((requirements) =>
    requirements
      .filter(({ name }) => name !== ownName)
      .map((requirement) => ({
        ...requirement,
        origin: requirement.origin.kind === 'default' ? resolveOrigin(requirement.name) : requirement.origin,
        directory,
        isDirect: true,
        isDevelopment: requirements === developmentRequirements,
      })),
  );
}
