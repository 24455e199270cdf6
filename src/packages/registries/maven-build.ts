// Finds the repositories that a Maven or Gradle build may use, without running it.
import { globSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { listDirectory, readOptionalFile } from '../local-files.ts';
import { isValidPackageName, isValidVersion } from '../package-url.ts';
import { stripComments } from '../project/maven/gradle-project.ts';
import { getGradleHome, getLocalArtifactDirectory } from '../project/maven/pom-resolver.ts';
import { findXmlElements, getXmlText, parseXml, type XmlNode } from '../xml.ts';
import { readConfigFile } from './registry-access.ts';

export interface MavenRepository {
  id: string;
  url: string;
}

/** A repository in a Gradle script, which is code and is not run. The group is its URL, if that is a literal. */
const GRADLE_REPOSITORY =
  /(?<![\w.-])maven\s*(?:(?:\(|\{[^{}]{0,200}?\b(?:url|setUrl)\b)[^"'{}]{0,20}["']((?:https?|file):[^"']+)|[({])/g;
/** A script from a URL can add any repository. */
const REMOTE_SCRIPT = /\bapply[\s(]+from\s*[:=]\s*(?:uri\()?["']https?:/;
/** The start of a block whose repositories only receive publications, or any other brace. */
const BLOCK_DELIMITER = /(\b(?:publishing|uploadArchives|PublishingExtension)\b[^{}\n]{0,40})?\{|\}/g;
/** The build's own scripts, those that it applies, and its convention plugins. */
const GRADLE_SCRIPTS = [
  '{build,settings}.gradle{,.kts}',
  'gradle/*.gradle{,.kts}',
  '{buildSrc,build-logic,build-logic/*}/src/main/**/*.{gradle,kts,kt,groovy}',
];
const GRADLE_INIT_SCRIPTS = ['init.gradle{,.kts}', 'init.d/*'];
const MAX_PARENT_COUNT = 20;

const readScripts = (directory: string, patterns: string[]): string =>
  globSync(patterns, { cwd: directory })
    .sort()
    .map((name) => stripComments(readOptionalFile(join(directory, name)) ?? ''))
    .join('\n');

/** A block that is not closed stays. */
function removePublishingBlocks(script: string): string {
  let [result, keptStart, blockStart, depth] = ['', 0, 0, 0];
  for (const { 0: delimiter, 1: publishingName, index } of script.matchAll(BLOCK_DELIMITER)) {
    if (depth === 0 && !publishingName) continue;
    if (depth === 0) blockStart = index;
    depth += delimiter === '}' ? -1 : 1;
    if (depth > 0) continue;
    result += script.slice(keptStart, blockStart);
    keptStart = index + 1;
  }
  return result + script.slice(keptStart);
}

/** A company's own distribution of Gradle may bring init scripts. */
function readDistributionScripts(directory: string): string {
  const properties = readOptionalFile(join(directory, 'gradle/wrapper/gradle-wrapper.properties'));
  const name = properties?.match(/^distributionUrl\b.*\/(\w[\w.-]*)\.zip/m)?.[1];
  return name ? readScripts(join(getGradleHome(), 'wrapper/dists', name), ['*/*/init.d/*.gradle{,.kts}']) : '';
}

/** A repository whose URL is computed has an empty one. Those that only receive publications are omitted. */
function listGradleRepositories(script: string): MavenRepository[] {
  const dependencyScript = removePublishingBlocks(script);
  const urls = [...dependencyScript.matchAll(GRADLE_REPOSITORY)].map(([, url = '']) => url);
  if (REMOTE_SCRIPT.test(dependencyScript)) urls.push('');
  return urls.map((url) => ({ id: url || 'computed', url }));
}

export const listInitScriptRepositories = (): MavenRepository[] =>
  listGradleRepositories(readScripts(getGradleHome(), GRADLE_INIT_SCRIPTS));

export const listRepositories = (root: XmlNode | undefined, path: string): MavenRepository[] =>
  findXmlElements(root, path).map((node) => ({ id: getXmlText(node, 'id') ?? '', url: getXmlText(node, 'url') ?? '' }));

export function listSettingsRepositories(settings: XmlNode | undefined): MavenRepository[] {
  const activeIds = findXmlElements(settings, 'settings/activeProfiles/activeProfile').map((node) => getXmlText(node));
  return findXmlElements(settings, 'settings/profiles/profile')
    .filter(
      (node) => activeIds.includes(getXmlText(node, 'id')) || getXmlText(node, 'activation/activeByDefault') === 'true',
    )
    .flatMap((profile) => listRepositories(profile, 'repositories/repository'));
}

const getGroupId = (pom: XmlNode | undefined): string | undefined =>
  getXmlText(pom, 'project/groupId') ?? getXmlText(pom, 'project/parent/groupId');

/** Returns the path of the parent POM, unless there is none or it is from Central, and so public. */
function findParentPath(pom: XmlNode, pomPath: string): string | undefined {
  const [parent] = findXmlElements(pom, 'project/parent');
  if (!parent) return undefined;
  const [group, artifact, version = ''] = ['groupId', 'artifactId', 'version'].map((name) => getXmlText(parent, name));
  const relativePath = getXmlText(parent, 'relativePath') ?? '..';
  const siblingPath = resolve(pomPath, '..', relativePath, relativePath.endsWith('.xml') ? '' : 'pom.xml');
  const sibling = parseXml(readOptionalFile(siblingPath) ?? '');
  const siblingId = getXmlText(sibling, 'project/artifactId');
  // Maven 4 infers the coordinates of a parent that is given by its path.
  if (siblingId && (!artifact || (siblingId === artifact && getGroupId(sibling) === group))) return siblingPath;
  const name = `${group}:${artifact}`;
  if (!isValidPackageName('maven', name) || !isValidVersion(version)) return undefined;
  if (listRecordedOrigins(name).includes('central')) return undefined;
  return join(getLocalArtifactDirectory(name), version, `${artifact}-${version}.pom`);
}

/** Returns the POM at `path` and those of its ancestors that are on this machine. */
function readPomLineage(path: string, remainingCount = MAX_PARENT_COUNT): XmlNode[] {
  const pom = readConfigFile(path, parseXml);
  const parentPath = pom && remainingCount > 0 && findParentPath(pom, path);
  return pom ? [pom, ...(parentPath ? readPomLineage(parentPath, remainingCount - 1) : [])] : [];
}

/** Returns the repositories that the build files in `directory` add, and the groups that they publish. */
export function readBuildFiles(directory: string): { repositories: MavenRepository[]; groups: string[] } {
  const poms = readPomLineage(join(directory, 'pom.xml'));
  const [pom] = poms;
  const script = `${readScripts(directory, GRADLE_SCRIPTS)}\n${readDistributionScripts(directory)}`;
  const settings = readConfigFile(join(directory, '.mvn/settings.xml'), parseXml);
  // A Gradle task has a `group` too, so every assignment counts.
  const scriptGroups = Array.from(script.matchAll(/^[ \t]*group[ \t]*=?[ \t]*["']([\w.-]+)/gm), ([, group]) => group);
  return {
    repositories: [
      ...poms.flatMap((each) => listRepositories(each, 'project/repositories/repository')),
      ...poms.flatMap((each) => listRepositories(each, 'project/profiles/profile/repositories/repository')),
      ...listSettingsRepositories(settings),
      ...listRepositories(settings, 'settings/mirrors/mirror'),
      ...listGradleRepositories(script),
    ],
    groups: [getGroupId(pom), ...scriptGroups].filter((group) => group !== undefined),
  };
}

/** Returns the ids of the repositories from which Maven has downloaded any version of the artifact. */
export function listRecordedOrigins(name: string): string[] {
  const directory = getLocalArtifactDirectory(name);
  return listDirectory(directory).flatMap((version) => {
    const text = readOptionalFile(join(directory, version, '_remote.repositories')) ?? '';
    return [...text.matchAll(/>(.*)=$/gm)].map(([, id = '']) => id);
  });
}
