// Writes the status line's sentences. They are printed outside the untrusted boundary, so they contain only validated
// names and versions.
import { basename } from 'node:path';
import type { Notice } from '../../core/notice.ts';
import { abbreviateLabel } from '../abbreviate-label.ts';
import type { LoadedPackage } from '../load-package.ts';
import type { PackageDetails } from '../types.ts';
import type { SearchScope } from './search-scope.ts';

const MAX_OTHER_VERSIONS = 4;

function describeVersionSource({ versionSource, projectMatch, version }: LoadedPackage): string {
  const { file = '', version: projectVersion } = projectMatch?.dependency ?? {};
  const fileName = /^[\w.-]{1,40}$/.test(basename(file)) ? basename(file) : "the project's files";
  const comparison =
    projectVersion && projectVersion !== version ? ` (${fileName} has ${abbreviateLabel(projectVersion)})` : '';
  const otherVersions = projectMatch?.otherVersions
    .slice(0, MAX_OTHER_VERSIONS)
    .map((other) => abbreviateLabel(other))
    .join(', ');
  const descriptions = {
    requested: `as requested${comparison}`,
    installed: `the version installed in this project${comparison}`,
    locked: `the project's version, from ${fileName}${otherVersions ? `, which also has ${otherVersions}` : ''}`,
    range: `the latest version that ${fileName} allows, as none is locked or installed`,
    latest: `the latest version${comparison || (projectMatch ? '' : ', not one that this project is known to use')}`,
  };
  return descriptions[versionSource];
}

function describeTextSource(loaded: LoadedPackage, scope: SearchScope | undefined): string {
  const archive = `the release archive (${loaded.isVerified ? 'checksum verified' : 'no checksum available'})`;
  const sources = [
    loaded.installedCopy ? 'the installed copy' : archive,
    ...(scope?.related.map(
      ({ name, version }) => `${abbreviateLabel(name, `@types/${loaded.name}`)} ${abbreviateLabel(version)}`,
    ) ?? []),
    ...(scope?.revision
      ? [
          `the repository at ${abbreviateLabel(scope.revision, loaded.name).replace(/^([\da-f]{12})[\da-f]{28}$/, '$1')}`,
        ]
      : []),
  ];
  return sources.join(', ');
}

export function listPackageNotices(loaded: LoadedPackage, scope?: SearchScope): Notice[] {
  const { name, version, withdrawal, omittedCount, supplementError } = loaded;
  const notices: (Notice | false | undefined)[] = [
    {
      kind: 'info',
      message: `${name} ${abbreviateLabel(version)}, ${describeVersionSource(loaded)}. Text from ${describeTextSource(loaded, scope)}.`,
    },
    withdrawal && { kind: 'info', message: `This version is ${withdrawal.kind}.` },
    omittedCount > 0 && {
      kind: 'omitted',
      message: `${omittedCount} files exceed the size limit for searching; #PATH reads one.`,
    },
    supplementError !== undefined && {
      kind: 'failed',
      message: `Its source distribution was not read: ${supplementError}`,
    },
  ];
  return [...notices, ...(scope?.notices ?? [])].filter((notice) => !!notice);
}

export function getPackageDetails(loaded: LoadedPackage): PackageDetails {
  const { type, name, version, versionSource, installedCopy, withdrawal = null } = loaded;
  return { type, name, version, versionSource, textSource: installedCopy ? 'installed' : 'archive', withdrawal };
}
