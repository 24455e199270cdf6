// scripts/build.ts evaluates this module and bundles only the result, because the library is over a megabyte.
import { PackageURL, UrlConverter } from '@socketregistry/packageurl-js';
import type { PackageType } from '../types.ts';

/** @param relativeUrl Leads from the download URL of `packageUrl` to the root of the registry. */
const deriveRegistryUrl = (packageUrl: string, relativeUrl: string): string =>
  new URL(relativeUrl, UrlConverter.toDownloadUrl(PackageURL.fromString(packageUrl))?.url).href;

export const PUBLIC_REGISTRY_URLS: Record<PackageType, string> = {
  npm: deriveRegistryUrl('pkg:npm/a@1.0.0', '/'),
  pypi: deriveRegistryUrl('pkg:pypi/a@1.0.0', '..'),
  // The sparse index, unlike the API, has no rate limit.
  cargo: deriveRegistryUrl('pkg:cargo/a@1.0.0', '/').replace('//', '//index.'),
  golang: deriveRegistryUrl('pkg:golang/example.com/a@v1.0.0', '/'),
  maven: deriveRegistryUrl('pkg:maven/a/a@1.0.0', '../../..'),
};
