import { realpathSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { getHomeDirectory } from '../../config/directories.ts';
import { createSuccess, type Result } from '../../core/result.ts';
import { compareVersions } from '../changes/version-order.ts';
import { isInsideDirectory, listDirectory, readOptionalFile } from '../local-files.ts';
import { listAncestorDirectories } from '../project/directories.ts';
import { getGoSetting, selectGoRegistries } from '../registries/golang-config.ts';
import { PUBLIC_REGISTRY_URLS } from '../registries/public-urls.ts';
import type { RegistryClient } from '../registries/registry-client.ts';
import { findLatestVersion } from '../select-version.ts';
import { getString, parseOptional } from '../structured-text.ts';
import type { Withdrawal } from '../types.ts';
import type { Ecosystem, VersionList } from './ecosystem.ts';

/** File systems may ignore case, so a capital is written as `!` and its lowercase letter. */
const escapeCapitals = (text: string): string => text.replace(/[A-Z]/g, (letter) => `!${letter.toLowerCase()}`);

function getModuleCache(): string {
  const [workspace] = getGoSetting('GOPATH', true).split(delimiter);
  return getGoSetting('GOMODCACHE', true) || join(workspace || join(getHomeDirectory(), 'go'), 'pkg/mod');
}

/** @param goMod That of the latest version, which speaks for all versions. */
function findWithdrawal(goMod: string, version: string): Withdrawal | undefined {
  const directives = [...goMod.matchAll(/^retract\s*(?:\(([\s\S]*?)^\)|(.*))/gm)].map((match) => match[1] ?? match[2]);
  const entries = directives
    .join('\n')
    .matchAll(/^\s*(?:(v[^\s/]+)|\[(v[^\s,]+),\s*(v[^\s\]]+)\])[ \t]*(?:\/\/ *(.*))?/gm);
  for (const [, single = '', low = single, high = single, message = ''] of entries)
    if (compareVersions('golang', low, version) <= 0 && compareVersions('golang', version, high) <= 0)
      return { kind: 'retracted', message };
  const message = goMod.split(/^(?:go|require) /m)[0]?.match(/\/\/ *Deprecated: *(.*)/)?.[1];
  return message === undefined ? undefined : { kind: 'deprecated', message };
}

async function fetchVersions(name: string, client: RegistryClient): Promise<Result<VersionList & { goMod: string }>> {
  const path = escapeCapitals(name);
  const list = await client.getText(`${path}/@v/list`);
  if (!list.ok) return list;
  const versions: string[] = list.value.match(/^v\S+/gm) ?? [];
  if (versions.length === 0) {
    // A module without tags has only pseudo-versions.
    const info = await client.getText(`${path}/@latest`);
    if (!info.ok) return info;
    versions.push(getString(parseOptional(info.value), 'Version') ?? '');
  }
  const compatibleVersions = versions.filter((version) => !version.endsWith('+incompatible'));
  const latest = findLatestVersion('golang', compatibleVersions[0] ? compatibleVersions : versions) ?? '';
  const goModText = await client.getText(`${path}/@v/${escapeCapitals(latest)}.mod`);
  const goMod = goModText.ok ? goModText.value : '';
  // Once a module has adopted go.mod, the go command ignores its higher versions that have none.
  const isSuperseded = (version: string): boolean => version.endsWith('+incompatible') && /^go /m.test(goMod);
  const withdrawnVersions = versions.filter(
    (each) => isSuperseded(each) || findWithdrawal(goMod, each)?.kind === 'retracted',
  );
  return createSuccess({ versions, withdrawnVersions, goMod });
}

/** A proxy publishes no checksums. The checksum database does, and is asked only about modules of the public proxy. */
async function fetchPublicChecksum(name: string, version: string, client: RegistryClient): Promise<string | undefined> {
  if (client.privacy !== 'public') return undefined;
  const databaseUrl = PUBLIC_REGISTRY_URLS.golang.replace('//proxy.', '//sum.');
  const record = await client.getText(`${databaseUrl}lookup/${escapeCapitals(`${name}@${version}`)}`);
  const line = record.ok
    ? record.value.split('\n').find((each) => each.startsWith(`${name} ${version} h1:`))
    : undefined;
  return line?.split(' ')[2];
}

export const golang: Ecosystem = {
  selectRegistries: selectGoRegistries,
  listVersions: fetchVersions,

  findInstalledCopy({ name, version, directory, dependency }) {
    if (dependency?.origin.kind === 'local') {
      const { path = '' } = dependency.origin;
      const isModule = readOptionalFile(join(path, 'go.mod'))?.match(/^module\s+"?([^\s"]+)/m)?.[1] === name;
      const isRequested = version === dependency.version;
      return path && isModule && isRequested ? { version: version ?? 'v0.0.0', path, isLocal: true } : undefined;
    }
    if (!version) return undefined;
    const path = join(getModuleCache(), escapeCapitals(`${name}@${version}`));
    if (listDirectory(path).length > 0) return { version, path };
    const root = listAncestorDirectories(directory).find((ancestor) =>
      readOptionalFile(join(ancestor, 'vendor/modules.txt'))?.includes(`# ${name} ${version}\n`),
    );
    if (!root) return undefined;
    const vendorPath = join(root, 'vendor', name);
    // No manifest identifies a vendored module, so a link could present any directory as one.
    const isVendored =
      listDirectory(vendorPath).length > 0 && isInsideDirectory(join(realpathSync.native(root), 'vendor'), vendorPath);
    return isVendored ? { version, path: vendorPath } : undefined;
  },

  async fetchRelease(name, version, client, lockedChecksums) {
    const path = escapeCapitals(`${name}/@v/${version}`);
    const [info, list] = await Promise.all([client.getText(`${path}.info`), fetchVersions(name, client)]);
    if (!info.ok) return info;
    // A proxy resolves a branch or commit to a pseudo-version.
    const resolvedVersion = getString(parseOptional(info.value), 'Version');
    if (!resolvedVersion) return client.createBadReplyFailure();
    const checksum = lockedChecksums[0] ?? (await fetchPublicChecksum(name, resolvedVersion, client));
    return createSuccess({
      version: resolvedVersion,
      archives: [{ url: escapeCapitals(`${name}/@v/${resolvedVersion}.zip`), checksum, prefix: '^[^@]+@[^/]+/' }],
      withdrawal: list.ok ? findWithdrawal(list.value.goMod, resolvedVersion) : undefined,
    });
  },

  parseManifest(name, version) {
    const [, repositoryPath, directory] =
      name.replace(/\/v\d+$/, '').match(/^(github\.com\/[^/]+\/[^/]+)(?:\/(.+))?/) ?? [];
    const tag = `${directory ? `${directory}/` : ''}${version.replace('+incompatible', '')}`;
    return {
      repositoryUrl: repositoryPath && `https://${repositoryPath}`,
      repositoryDirectory: directory,
      revision: version.match(/\d{14}-([\da-f]{12})/)?.[1] ?? tag,
      relatedPackages: [],
    };
  },
};
