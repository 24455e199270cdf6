import type { Runtime } from '../runtime.ts';
import type { Privacy } from './types.ts';

export const MINUTE_MS = 60_000;
/** A release never changes, but it can be deprecated or yanked. */
export const RELEASE_TTL_MS = 24 * 60 * MINUTE_MS;

/** Whether a package's text must stay in memory. A package that may be private is written only to the user's own store. */
export function isMemoryOnly(privacy: Privacy, { config, tenantId }: Runtime): boolean {
  const isSharedStore = tenantId !== '' || !['files', 'memory'].includes(config.store);
  return privacy === 'private' || (privacy === 'mirror' && isSharedStore);
}

export const buildPackageCacheKey = ({ tenantId }: Runtime, ...parts: unknown[]): string =>
  `package ${JSON.stringify([tenantId, ...parts])}`;
