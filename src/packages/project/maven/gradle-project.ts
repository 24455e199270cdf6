// Build scripts are programs, and none is run. Only their common literal forms are read, and a lockfile overrides them.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { listAncestorDirectories } from '../directories.ts';
import { keepText, readProjectFile } from '../project-files.ts';
import { DEFAULT_ORIGIN, type Dependency, type ReadOptions } from '../types.ts';
import { getExactVersion, interpolateProperties, PomResolver } from './pom-resolver.ts';
import { type Coordinates, parseCoordinates, parseVersionCatalog } from './version-catalog.ts';

type Catalog = Map<string, Coordinates[]>;

const CONFIGURATION = String.raw`\b(\w{0,40}(?:[iI]mplementation|[aA]pi|Only|[aA]nnotationProcessor)|kapt|ksp|mavenBom)`;
const NOTATION = String.raw`["']([^"'\s:]+:[^"'\n]+)["']|libs\.([\w.]+)|group ?[:=] ?(["'][^)\n]+)`;
const DECLARATION = new RegExp(String.raw`${CONFIGURATION}[\s(]+(\w{0,8}[pP]latform[\s(]+)?(?:${NOTATION})`, 'g');
const SPRING_BOOT = 'org.springframework.boot';

export const stripComments = (text: string): string =>
  text.replace(/("""[\s\S]*?"""|'''[\s\S]*?'''|"[^"\n]*"|'[^'\n]*')|\/\/.*|\/\*[\s\S]*?(?:\*\/|$)/g, '$1');

function readScript(directory: string, kind: 'build' | 'settings'): { text: string; file: string } {
  const groovyFile = join(directory, `${kind}.gradle`);
  const file = existsSync(groovyFile) ? groovyFile : `${groovyFile}.kts`;
  return { text: readProjectFile(file, stripComments) ?? '', file };
}

function listIncludedProjects(root: string): string[] {
  const statements = readScript(root, 'settings').text.match(/\binclude\b(?:[\s(,]+["'][\w:.-]+["'])+/g) ?? [];
  return statements.flatMap((statement) =>
    [...statement.matchAll(/["']([\w:.-]+)["']/g)].map(([, path = '']) => join(root, ...path.split(':'))),
  );
}

/** Returns the entries of gradle.properties and the string variables of the build scripts. Later ones take precedence. */
function readVariables(directories: string[]): Map<string, string> {
  const assignments = directories.flatMap((directory) => [
    ...(readProjectFile(join(directory, 'gradle.properties'), keepText) ?? '').matchAll(/^([\w.]+) *[=:] *(\S+)/gm),
    ...readScript(directory, 'build').text.matchAll(/\b(\w+)(?:["']\]? ?[,=]| *=) *["']([\w.+-]+)["']/g),
  ]);
  return new Map(assignments.map(([, name = '', value = '']) => [name, value]));
}

interface Declaration extends Coordinates {
  isPlatform: boolean;
  isDevelopment: boolean;
}

function listDeclarations(directory: string, root: string, catalog: Catalog): Declaration[] {
  const { text, file } = readScript(directory, 'build');
  const variables = readVariables([root, directory]);
  const expandNotation = (notation: string): string =>
    interpolateProperties(notation.replace(/\$(\w+)/g, '$${$1}'), (name) =>
      variables.get(name.split('.').at(-1) ?? ''),
    );
  return [...text.matchAll(DECLARATION)].flatMap(
    ([, configuration = '', platform, notation, accessor, mapNotation]) => {
      const mapValues = mapNotation?.match(/(?<=^["']|[:=] ?["'])[^"']+/g)?.slice(0, 3);
      const coordinates = accessor
        ? (catalog.get(accessor.replace(/\.get$/, '')) ?? [])
        : [parseCoordinates(expandNotation(notation ?? mapValues?.join(':') ?? ''), file)];
      const isPlatform = Boolean(platform) || configuration === 'mavenBom';
      const isDevelopment = /test|processor|^k(?:apt|sp)$|^development/i.test(configuration);
      return coordinates.map((entry) => ({ ...entry, isPlatform, isDevelopment }));
    },
  );
}

/** The Spring Boot plugin imports the BOM of its own version. */
function findSpringBootBom(directories: string[], catalog: Catalog): Coordinates[] {
  const plugins = [
    ...directories.flatMap((directory) => {
      const { text, file } = readScript(directory, 'build');
      const matches = text.matchAll(/\bid[ (]+["']([\w.]+)["']\)? version[ (]+["']([\w.-]+)["']/g);
      return [...matches].map(([, name = '', version = '']) => ({ name, version, file }));
    }),
    ...[...catalog.values()].flat(),
  ];
  const plugin = plugins.find(({ name }) => name === SPRING_BOOT);
  return plugin ? [{ ...plugin, name: `${SPRING_BOOT}:spring-boot-dependencies` }] : [];
}

/** A module can have another version in a tool's configuration, so the entries for the main classpath come first. */
function parseGradleLockfile(text: string, file: string): Coordinates[] {
  const matches = [...text.matchAll(/^[ \t]*([^#\s=:]+:[^\s=]+)=(.*)/gm)];
  const getRank = ([, , configurations = '']: RegExpExecArray): number =>
    /\bcompileClasspath\b/.test(configurations) ? 0 : /(?:ompile|untime)Classpath\b/.test(configurations) ? 1 : 2;
  if (/^<{7} /m.test(text)) throw new SyntaxError();
  return matches.sort((a, b) => getRank(a) - getRank(b)).map(([, notation = '']) => parseCoordinates(notation, file));
}

export async function readGradleDependencies(directory: string, options: ReadOptions): Promise<Dependency[]> {
  const root =
    listAncestorDirectories(directory).find((ancestor) => existsSync(readScript(ancestor, 'settings').file)) ??
    directory;
  const catalog: Catalog = readProjectFile(join(root, 'gradle/libs.versions.toml'), parseVersionCatalog) ?? new Map();
  const resolver = new PomResolver(options);
  const createDependency = ({ name, version, file }: Coordinates, member: string, isDirect: boolean): Dependency => ({
    name,
    version: getExactVersion(version),
    origin: DEFAULT_ORIGIN,
    file,
    directory: member,
    isDirect,
    isDevelopment: false,
  });
  const directDependencies: Dependency[] = [];
  const indirectByName = new Map<string, Dependency>();
  for (const member of new Set([directory, root, ...listIncludedProjects(root)])) {
    const declarations = listDeclarations(member, root, catalog);
    const locked = readProjectFile(join(member, 'gradle.lockfile'), parseGradleLockfile) ?? [];
    const boms = [
      ...declarations.filter(({ isPlatform }) => isPlatform),
      ...findSpringBootBom([member, root], catalog),
    ];
    const managed: Coordinates[] = [];
    for (const { name, version, file } of boms)
      for (const entry of await resolver.resolveBom(name, version)) managed.push({ ...entry, file });
    for (const declared of declarations.filter(({ isPlatform }) => !isPlatform)) {
      const hasSameName = ({ name }: Coordinates): boolean => name === declared.name;
      const resolved = locked.find(hasSameName) ?? ((!declared.version && managed.find(hasSameName)) || declared);
      const range = declared.version || undefined;
      directDependencies.push({
        ...createDependency(resolved, member, true),
        range,
        isDevelopment: declared.isDevelopment,
      });
    }
    for (const entry of [...locked, ...managed])
      indirectByName.getOrInsert(entry.name, createDependency(entry, member, false));
  }
  for (const entry of [...catalog.values()].flat())
    if (entry.name.includes(':')) indirectByName.getOrInsert(entry.name, createDependency(entry, root, false));
  // If convention plugins declare all dependencies, nothing says which of them are direct.
  const isDirect = directDependencies.length === 0;
  return [...directDependencies, ...indirectByName.values().map((dependency) => ({ ...dependency, isDirect }))];
}
