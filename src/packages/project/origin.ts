import { PUBLIC_REGISTRY_URLS } from '../registries/public-urls.ts';
import type { PackageType } from '../types.ts';
import { DEFAULT_ORIGIN, type DependencyOrigin } from './types.ts';

/** Removes the user name, password and query, in which lockfiles keep tokens. */
export const stripUserInfoAndQuery = (url: string): string => url.replace(/(?<=\/\/)[^/]*@|\?[^#]*/g, '');

function isPublicLockfileOrigin(type: PackageType, url: string): boolean {
  const { hostname = '', pathname } = URL.parse(url) ?? {};
  // Cargo identifies the public registry by its Git index, whichever protocol or mirror it uses.
  if (type === 'cargo') return hostname === 'github.com' && pathname === '/rust-lang/crates.io-index';
  // Yarn 1 records its own alias of the public registry.
  return (
    (type === 'npm' && hostname.endsWith('.yarnpkg.com')) || hostname === new URL(PUBLIC_REGISTRY_URLS[type]).hostname
  );
}

export function normalizeOrigin(type: PackageType, origin: DependencyOrigin): DependencyOrigin {
  if (!('url' in origin) || !origin.url) return origin;
  if (origin.kind === 'registry' && isPublicLockfileOrigin(type, origin.url)) return DEFAULT_ORIGIN;
  return { ...origin, url: stripUserInfoAndQuery(origin.url) };
}
