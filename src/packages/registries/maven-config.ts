import { join } from 'node:path';
import { getHomeDirectory } from '../../config/directories.ts';
import { listAncestorDirectories } from '../project/directories.ts';
import { findXmlElements, getXmlText, parseXml, type XmlNode } from '../xml.ts';
import {
  listInitScriptRepositories,
  listRecordedOrigins,
  listRepositories,
  listSettingsRepositories,
  type MavenRepository,
  readBuildFiles,
} from './maven-build.ts';
import { PUBLIC_REGISTRY_URLS } from './public-urls.ts';
import {
  formatBasicAuthorization,
  RegistryConfigError,
  readConfigFile,
  type SelectRegistries,
} from './registry-access.ts';

const CENTRAL: MavenRepository = { id: 'central', url: PUBLIC_REGISTRY_URLS.maven };
/** The operators of well-known open repositories. Adding one of those says nothing about a name's privacy. */
const OPEN_REPOSITORY_HOSTNAME =
  /(?:^|\.)(?:(?:apache|eclipse|gradle|jboss|maven|sonatype)\.org|(?:confluent|jitpack|spring)\.io|(?:google|sonatype)\.com)$/;

const getHostname = ({ url }: MavenRepository): string => URL.parse(url)?.hostname ?? '';
/** Central has several hostnames, and a project may declare it under any id. */
const isCentral = (repository: MavenRepository): boolean => /\.maven\.(?:apache\.)?org$/.test(getHostname(repository));

function readUserSettings(): XmlNode | undefined {
  const expandVariables = (text: string): string =>
    text.replace(/\$\{(?:env\.(\w+)|user\.home)\}/g, (_, name) =>
      (name ? (process.env[name] ?? '') : getHomeDirectory()).replace(
        /[&<]/g,
        (symbol) => `&#${symbol.charCodeAt(0)};`,
      ),
    );
  return readConfigFile(join(getHomeDirectory(), '.m2/settings.xml'), (text) => parseXml(expandVariables(text)));
}

function findMirror(settings: XmlNode | undefined, { id }: MavenRepository): MavenRepository | undefined {
  const mirrors = findXmlElements(settings, 'settings/mirrors/mirror');
  const listPatterns = (mirror: XmlNode): string[] => getXmlText(mirror, 'mirrorOf')?.split(/\s*,\s*/) ?? [];
  const mirror =
    mirrors.find((node) => listPatterns(node).includes(id)) ??
    mirrors.find(
      (node) =>
        !listPatterns(node).includes(`!${id}`) && listPatterns(node).some((each) => /^(?:external:)?\*$/.test(each)),
    );
  return mirror && { id: getXmlText(mirror, 'id') ?? '', url: getXmlText(mirror, 'url') ?? '' };
}

export const selectMavenRegistries: SelectRegistries = async ({ name, projectDirectory }, access) => {
  if (!projectDirectory) return [CENTRAL];
  const settings = readUserSettings();
  const userRepositories = [...listSettingsRepositories(settings), ...listInitScriptRepositories()];
  const servers = findXmlElements(settings, 'settings/servers/server');
  // A server's credentials belong to an id, so they are used only with the URL that the user gave that id.
  for (const { id, url } of [...userRepositories, ...listRepositories(settings, 'settings/mirrors/mirror')]) {
    const server = servers.find((node) => getXmlText(node, 'id') === id);
    const password = getXmlText(server, 'password');
    access.trustUrl(url, password && formatBasicAuthorization(getXmlText(server, 'username') ?? '', password));
  }

  const buildFiles = listAncestorDirectories(projectDirectory).map(readBuildFiles);
  const declared = [...userRepositories, ...buildFiles.flatMap(({ repositories }) => repositories)];
  const applyMirror = (repository: MavenRepository): MavenRepository => findMirror(settings, repository) ?? repository;
  const central = applyMirror(declared.find(({ id }) => id === CENTRAL.id) ?? CENTRAL);
  const others = declared
    .map((repository) => applyMirror(isCentral(repository) ? CENTRAL : repository))
    .filter(
      (repository) => repository.id !== central.id && !isCentral(repository) && !repository.url.startsWith('file:'),
    );

  const origins = listRecordedOrigins(name);
  if (origins.includes(central.id) || origins.includes(CENTRAL.id)) return [central];
  const getOrganization = (group: string): string =>
    group.split(/[.:]/, /^(?:io|com)\.github\./.test(group) ? 3 : 2).join();
  const isOpenRepository = (repository: MavenRepository): boolean =>
    OPEN_REPOSITORY_HOSTNAME.test(getHostname(repository)) &&
    !servers.some((node) => getXmlText(node, 'id') === repository.id);
  const mayBePrivate =
    origins.length > 0 ||
    !others.every(isOpenRepository) ||
    buildFiles.some(({ groups }) => others.length > 0 && groups.map(getOrganization).includes(getOrganization(name)));
  const otherChoices = others.flatMap(({ url }) => (/^https?:[^$]+$/.test(url) ? { url, isPrivate: true } : []));
  const choices = mayBePrivate && isCentral(central) ? otherChoices : [...otherChoices, central];
  if (choices.length === 0)
    throw new RegistryConfigError(
      'It may come from a private repository whose URL is not a literal in the configuration.',
    );
  return choices;
};
