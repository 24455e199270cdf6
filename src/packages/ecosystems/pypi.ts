import { hash } from 'node:crypto';
import { basename, join, posix } from 'node:path';
import { unescape as percentDecode } from 'node:querystring';
import { fileURLToPath } from 'node:url';
import { getHomeDirectory } from '../../config/directories.ts';
import { createFailure, createSuccess, type Result } from '../../core/result.ts';
import { compareVersions } from '../changes/version-order.ts';
import { isPythonMetadataPath } from '../documents/select-files.ts';
import { getFileSize, listDirectory, readOptionalFile } from '../local-files.ts';
import { normalizePackageName } from '../package-url.ts';
import { listAncestorDirectories } from '../project/directories.ts';
import { selectPypiRegistries } from '../registries/pypi-config.ts';
import type { RegistryClient } from '../registries/registry-client.ts';
import { getItems, getString, getValue, parseOptional } from '../structured-text.ts';
import {
  type Ecosystem,
  type InstalledCopy,
  type InstalledQuery,
  type ReleaseArchive,
  ROOT_DIRECTORY_PREFIX,
} from './ecosystem.ts';

/** A wheel or source distribution in an index. */
interface Distribution extends ReleaseArchive {
  fileName: string;
  version: string;
  size: number;
  /** Undefined unless it is yanked. May be empty. */
  yankReason: string | undefined;
}

const SIMPLE_API_TYPES = 'application/vnd.pypi.simple.v1+json, text/html; q=0.1';
const DISTRIBUTION_VERSION = /^[^-]+-([^-]+)-.*\.whl$|^.+?-(\d[^-]*)\.(?:tar\.gz|zip)$/;
const REPOSITORY_LABELS = [/source|repo|code|github/i, /home/i, /./];

/** Poetry names an environment after the project and a hash of its directory. */
function listPoetryEnvironments(directory: string): string[] {
  if (getFileSize(join(directory, 'poetry.lock')) === undefined) return [];
  const { POETRY_VIRTUALENVS_PATH, XDG_CACHE_HOME, LOCALAPPDATA = '' } = process.env;
  const defaultCaches: Record<string, string> = {
    win32: join(LOCALAPPDATA, 'pypoetry/Cache'),
    darwin: join(getHomeDirectory(), 'Library/Caches/pypoetry'),
  };
  const cache =
    defaultCaches[process.platform] ?? join(XDG_CACHE_HOME || join(getHomeDirectory(), '.cache'), 'pypoetry');
  const root = POETRY_VIRTUALENVS_PATH || join(cache, 'virtualenvs');
  const digest = hash('sha256', process.platform === 'win32' ? directory.toLowerCase() : directory, 'base64url');
  return listDirectory(root).flatMap((name) => (name.includes(`-${digest.slice(0, 8)}-py`) ? join(root, name) : []));
}

/** The project's own environment precedes an active one, which may belong to the shell that started the agent. */
function listSitePackages(directory: string): string[] {
  const { VIRTUAL_ENV, CONDA_PREFIX, CONDA_DEFAULT_ENV } = process.env;
  const findLibraries = (environment: string): string[] =>
    listDirectory(join(environment, 'lib')).flatMap((name) => {
      if (name === 'site-packages') return join(environment, 'lib', name);
      return /^(?:python|pypy)\d/.test(name) ? join(environment, 'lib', name, 'site-packages') : [];
    });
  const environments = [
    ...listAncestorDirectories(directory).flatMap((each) => [
      join(each, '.venv'),
      join(each, 'venv'),
      ...listPoetryEnvironments(each),
    ]),
    VIRTUAL_ENV,
    CONDA_DEFAULT_ENV === 'base' ? undefined : CONDA_PREFIX,
  ];
  return environments.map((each) => (each ? findLibraries(each) : [])).find(({ length }) => length > 0) ?? [];
}

/** An editable install lists only a path file. Its sources are in the directory that it was installed from. */
function findEditableDirectory(directUrl: unknown, name: string): string | undefined {
  const url = getValue(directUrl, 'dir_info', 'editable') && getString(directUrl, 'url');
  const directory = typeof url === 'string' && (parseOptional(url, fileURLToPath) as string | undefined);
  if (!directory) return undefined;
  const manifest = ['pyproject.toml', 'setup.cfg', 'setup.py'].map((file) => readOptionalFile(join(directory, file)));
  // A project can ship this record, so the directory must declare the same name.
  const declaresName = new RegExp(`name["']?\\s*=\\s*["']?${name}(?![\\w-])`);
  return declaresName.test(normalizePackageName('pypi', manifest.join('\n'))) ? directory : undefined;
}

function findInstalledCopy({ name, version, directory }: InstalledQuery): InstalledCopy | undefined {
  for (const path of listSitePackages(directory)) {
    for (const entry of listDirectory(path)) {
      const [, entryName = '', entryVersion] = entry.match(/^(.+?)-(\d[^-]*)\.dist-info$/) ?? [];
      if (!entryVersion || normalizePackageName('pypi', entryName) !== name) continue;
      if (version && compareVersions('pypi', version, entryVersion) !== 0) continue;
      const directUrl = parseOptional(readOptionalFile(join(path, entry, 'direct_url.json')));
      const editableDirectory = findEditableDirectory(directUrl, name);
      if (editableDirectory) return { version: entryVersion, path: editableDirectory, isLocal: true };
      const recordedPaths = (readOptionalFile(join(path, entry, 'RECORD')) ?? '')
        .split('\n')
        .map((row) => row.replace(/,[^,]*,[^,]*$/, '').replace(/^"(.*)"$/, '$1'))
        .filter((file) => file && !/\.pyc$|direct_url\.json$|(?:^|\/)\./.test(file));
      const filePaths = [...new Set([`${entry}/METADATA`, ...recordedPaths])];
      return { version: entryVersion, path, filePaths, isLocal: directUrl !== undefined };
    }
  }
  return undefined;
}

/** Converts the HTML form of the simple API (PEP 503) to its JSON form (PEP 691). */
async function parseHtmlIndex(html: string): Promise<unknown[]> {
  const { Parser } = await import('htmlparser2');
  const files: unknown[] = [];
  const onopentag = (tag: string, { href = '', 'data-yanked': yanked }: Record<string, string>): void => {
    const [url = '', algorithm = '', digest] = href.split(/#(\w+)=/);
    const filename = percentDecode(posix.basename(url.replace(/\?.*/, '')));
    if (tag === 'a') files.push({ url, filename, hashes: { [algorithm]: digest }, yanked: yanked === '' || yanked });
  };
  new Parser({ onopentag }).end(html);
  return files;
}

async function fetchIndexPage(
  name: string,
  client: RegistryClient,
): Promise<Result<{ files: Distribution[]; status?: string | undefined }>> {
  const response = await client.get(`${name}/`, SIMPLE_API_TYPES);
  if (!response.ok) return response;
  const text = response.value.body.toString();
  const page = parseOptional(text);
  if (page ? !getValue(page, 'files') : !/<(?:a|html|body)\b/i.test(text)) return client.createBadReplyFailure();
  const files = (page ? getItems(page, 'files') : await parseHtmlIndex(text)).flatMap((file) => {
    const fileName = getString(file, 'filename') ?? '';
    const [, wheelVersion, version = wheelVersion] = fileName.match(DISTRIBUTION_VERSION) ?? [];
    const url = URL.parse(getString(file, 'url') ?? '', response.value.url.href)?.href;
    const algorithm = ['sha256', 'sha512', 'sha1', 'md5'].find((key) => getString(file, 'hashes', key));
    const checksum = algorithm && `${algorithm}:${getString(file, 'hashes', algorithm)}`;
    const yankReason = getValue(file, 'yanked') ? (getString(file, 'yanked') ?? '') : undefined;
    return version && url
      ? { fileName, version, url, checksum, yankReason, size: Number(getValue(file, 'size')) || 0 }
      : [];
  });
  return createSuccess({ files, status: getString(page, 'project-status', 'status') });
}

export const pypi: Ecosystem = {
  installsIntoProject: true,
  findInstalledCopy,
  selectRegistries: selectPypiRegistries,

  async listVersions(name, client) {
    const page = await fetchIndexPage(name, client);
    if (!page.ok) return page;
    const filesByVersion = Map.groupBy(page.value.files, ({ version }) => version);
    const versions = [...filesByVersion.keys()];
    const isYanked = (version: string) => filesByVersion.get(version)?.every((file) => file.yankReason !== undefined);
    return createSuccess({ versions, withdrawnVersions: versions.filter(isYanked) });
  },

  async fetchRelease(name, version, client, lockedChecksums) {
    const page = await fetchIndexPage(name, client);
    if (!page.ok) return page;
    const allFiles = page.value.files.filter((file) => compareVersions('pypi', file.version, version) === 0);
    const lockedFiles = allFiles.filter(({ checksum = '' }) => lockedChecksums.includes(checksum));
    // Every wheel has the Python sources, so the smallest is enough.
    const files = (lockedFiles[0] ? lockedFiles : allFiles).sort((a, b) => a.size - b.size);
    const wheel =
      files.find(({ fileName }) => fileName.endsWith('-any.whl')) ??
      files.find(({ fileName }) => fileName.endsWith('.whl'));
    const source = files.find(({ fileName }) => !fileName.endsWith('.whl'));
    const primary = wheel ?? source;
    if (!primary) return createFailure('not_found', 'The index does not list the version.');
    const archives: ReleaseArchive[] = wheel ? [wheel] : [];
    if (source) archives.push({ ...source, prefix: ROOT_DIRECTORY_PREFIX, isSupplement: wheel !== undefined });
    const { status = 'active' } = page.value;
    const projectWithdrawal =
      status === 'active' ? undefined : ({ kind: 'deprecated', message: `The project is ${status}.` } as const);
    const withdrawal =
      primary.yankReason === undefined ? projectWithdrawal : ({ kind: 'yanked', message: primary.yankReason } as const);
    return createSuccess({ version: primary.version, archives, withdrawal });
  },

  parseManifest(name, _version, files) {
    const [headers = ''] = files.get(files.keys().find(isPythonMetadataPath) ?? '')?.split('\n\n', 1) ?? [];
    const links = [
      ...headers.matchAll(/^(?:Project-URL: ([^,\n]+),|(Home-page):) *(https:\/\/github\.com\/(?!sponsors\/)\S+)/gim),
    ];
    const repositoryLink = REPOSITORY_LABELS.map((label) =>
      links.find((link) => label.test(link[1] ?? link[2] ?? '')),
    ).find(Boolean);
    const moduleCount = files
      .keys()
      .filter((path) => /\.pyi?$/.test(path) && !basename(path).startsWith('__'))
      .toArray().length;
    // A distribution without modules only selects others, such as NAME-slim or NAME-core.
    const requirements =
      moduleCount > 0 ? [] : [...headers.matchAll(/^Requires-Dist: ([\w.-]+)(?:\[.*\])? ?\(?==([\w.]+)\)?$/gm)];
    return {
      description: headers.match(/^Summary: (.+)/m)?.[1],
      repositoryUrl: repositoryLink?.[3],
      isPrivate: /^Classifier: Private ::/m.test(headers),
      relatedPackages: requirements
        .map(([, dependencyName = '', range = '']) => ({
          name: normalizePackageName('pypi', dependencyName),
          range: `==${range}`,
        }))
        .filter((related) => related.name.startsWith(`${name}-`)),
    };
  },
};
