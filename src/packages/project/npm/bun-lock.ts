import { dirname } from 'node:path';
import { type ParseError, parse } from 'jsonc-parser';
import { asArray, asString, createSyntaxError, getTable } from '../project-files.ts';
import type { Resolution } from '../types.ts';
import { type NpmLockfile, parseSpecifier, splitDescriptor, splitIntegrity } from './specifier.ts';

export function parseBunLock(text: string, file: string): NpmLockfile {
  const errors: ParseError[] = [];
  const lockfile: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0]) throw createSyntaxError(text, errors[0].offset);
  const directory = dirname(file);
  // A key is the path of names from the root to the package, as in `member/ms`.
  const byKey = new Map<string, Resolution>();
  for (const [key, entry] of Object.entries(getTable(lockfile, 'packages'))) {
    const [locator, tarballUrl, , integrity] = asArray(entry);
    const release = parseSpecifier(...splitDescriptor(asString(locator) ?? ''), directory);
    const source = asString(tarballUrl) ? parseSpecifier(release.name, String(tarballUrl), directory) : release;
    byKey.set(key, { ...source, version: release.version, file, checksums: splitIntegrity(integrity) });
  }
  return {
    resolutions: [...byKey].sort(([a], [b]) => a.length - b.length).map(([, resolution]) => resolution),
    resolveDependency(memberPath, alias) {
      const memberName = memberPath && asString(getTable(lockfile, 'workspaces', memberPath).name);
      return (memberName && byKey.get(`${memberName}/${alias}`)) || byKey.get(alias);
    },
  };
}
