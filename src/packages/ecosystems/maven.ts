import { join } from 'node:path';
import { createSuccess } from '../../core/result.ts';
import { detectLanguage } from '../documents/select-files.ts';
import { getFileSize, listDirectory, readOptionalFile } from '../local-files.ts';
import { getGradleArtifactDirectory, getLocalArtifactDirectory } from '../project/maven/pom-resolver.ts';
import { selectMavenRegistries } from '../registries/maven-config.ts';
import { findXmlElements, getXmlText, parseXml } from '../xml.ts';
import type { Ecosystem, RelatedPackage } from './ecosystem.ts';

/** A sources jar has no enclosing directory. */
const EMPTY_PREFIX = '^';

function splitName(name: string): { group: string; artifact: string; path: string } {
  const [group = '', artifact = ''] = name.split(':');
  return { group, artifact, path: `${group.replaceAll('.', '/')}/${artifact}` };
}

export const maven: Ecosystem = {
  selectRegistries: selectMavenRegistries,

  findInstalledCopy({ name, version }) {
    if (!version) return undefined;
    const { artifact } = splitName(name);
    const gradleDirectory = join(getGradleArtifactDirectory(name), version);
    // Gradle keeps each file in a directory that is named after its checksum.
    const directories = [
      join(getLocalArtifactDirectory(name), version),
      ...listDirectory(gradleDirectory).map((digest) => join(gradleDirectory, digest)),
    ];
    const findFile = (suffix: string): string | undefined =>
      directories.map((directory) => join(directory, `${artifact}-${version}${suffix}`)).find(getFileSize);
    const path = findFile('-sources.jar');
    const extraFiles = { 'pom.xml': readOptionalFile(findFile('.pom') ?? '') ?? '' };
    return path
      ? { version, path, archivePrefix: EMPTY_PREFIX, extraFiles, isLocal: version.endsWith('-SNAPSHOT') }
      : undefined;
  },

  async listVersions(name, client) {
    const text = await client.getText(`${splitName(name).path}/maven-metadata.xml`);
    if (!text.ok) return text;
    const elements = findXmlElements(parseXml(text.value), 'metadata/versioning/versions/version');
    const versions = elements.flatMap((element) => getXmlText(element) ?? []);
    return versions.length > 0 ? createSuccess({ versions }) : client.createBadReplyFailure();
  },

  async fetchRelease(name, version, client) {
    const { artifact, path } = splitName(name);
    const stem = `${path}/${version}/${artifact}-${version}`;
    const url = `${stem}-sources.jar`;
    const pomText = await client.getText(`${stem}.pom`);
    if (!pomText.ok) return pomText;
    const pom = parseXml(pomText.value);
    const [relocation] = findXmlElements(pom, 'project/distributionManagement/relocation');
    const checksumText = await client.getText(`${url}.sha1`);
    if (!checksumText.ok && checksumText.reason !== 'not_found') return checksumText;
    const digest = checksumText.ok ? checksumText.value.match(/\b[\da-f]{40}\b/i)?.[0] : undefined;
    const hasNoSources = relocation || getXmlText(pom, 'project/packaging') === 'pom';
    const target = ['groupId', 'artifactId', 'message'].flatMap((key) => getXmlText(relocation, key) ?? []);
    return createSuccess({
      version,
      archives: hasNoSources && !digest ? [] : [{ url, checksum: digest && `sha1:${digest}` }],
      withdrawal: relocation && { kind: 'relocated', message: target.join(' ') },
      extraFiles: { 'pom.xml': pomText.value },
    });
  },

  parseManifest(name, version, files) {
    const [project] = findXmlElements(parseXml(files.get('pom.xml') ?? ''), 'project');
    const { group, artifact } = splitName(name);
    // An artifact without sources is a starter, and a Kotlin Multiplatform library has its JVM part in another.
    const hasSources = files.keys().some(detectLanguage);
    const toRelatedPackage = (node: typeof project): RelatedPackage => ({
      name: `${getXmlText(node, 'groupId')?.replace(/^\$.*/, group) ?? group}:${getXmlText(node, 'artifactId') ?? artifact}`,
      range: getXmlText(node, 'version')?.replace(/^\$.*/, version) ?? version,
    });
    const siblings = findXmlElements(project, 'dependencies/dependency')
      .filter((node) => (getXmlText(node, 'scope') ?? 'compile') === 'compile')
      .map(toRelatedPackage)
      .filter((related) => related.name.startsWith(`${group}:`))
      .filter((related) => !hasSources || related.name === `${name}-jvm`);
    const relocations = findXmlElements(project, 'distributionManagement/relocation').map(toRelatedPackage);
    const links = ['scm/url', 'scm/connection', 'url'].map((path) => getXmlText(project, path));
    return {
      description: getXmlText(project, 'description')?.replace(/\s+/g, ' '),
      repositoryUrl: links.find((url) => url?.includes('github.com')),
      revision: getXmlText(project, 'scm/tag')?.replace(/^HEAD$|.*\$.*/, '') || undefined,
      relatedPackages: [...relocations, ...siblings],
    };
  },
};
