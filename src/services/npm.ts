import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse as parseIni } from 'ini';
import registryUrl, { defaultUrl } from 'registry-url';
import { getHomeDirectory } from '../config/directories.ts';
import { normalizeEndpoint } from '../config/normalize.ts';
import type { Config } from '../config/settings.ts';
import { UsageError } from '../core/result.ts';

export interface NpmRegistry {
  /** Ends in a slash, so that `new URL('-/v1/search', url)` keeps its path. */
  url: URL;
  /** The `RequestKind` to use. Only a registry that the user configured is exempt from the URL policy. */
  kind: 'configured' | 'service';
}

function parseRegistryUrl(text: string): URL {
  const endpoint = normalizeEndpoint(text);
  if (!endpoint) throw new UsageError("npm's registry setting is not an http(s) URL. Correct it, or set npm.registry.");
  return new URL(endpoint.replace(/\/?$/, '/'));
}

const getNpmVariable = (name: string): string | undefined =>
  process.env[`npm_config_${name}`] || process.env[`NPM_CONFIG_${name.toUpperCase()}`];

/** Reads the user's .npmrc. registry-url reads only the nearest one above the working directory. */
function readUserRegistry(): string | undefined {
  try {
    const path = getNpmVariable('userconfig') || join(getHomeDirectory(), '.npmrc');
    const { registry } = parseIni(readFileSync(path, 'utf8'));
    return typeof registry === 'string' ? registry : undefined;
  } catch {
    return undefined;
  }
}

function readNearestRegistry(): string {
  try {
    return registryUrl();
  } catch {
    throw new UsageError(
      'The nearest .npmrc cannot be read, or its registry is not a URL. Correct it, or set npm.registry.',
    );
  }
}

/** Resolves the `npm.registry` setting. Import this module lazily: it loads two INI parsers. */
export function resolveNpmRegistry({ 'npm.registry': setting }: Config): NpmRegistry {
  if (setting === undefined) return { url: parseRegistryUrl(defaultUrl), kind: 'service' };
  if (setting !== 'npmrc') return { url: parseRegistryUrl(setting), kind: 'configured' };
  const userRegistry = getNpmVariable('registry') || readUserRegistry();
  const nearestRegistry = readNearestRegistry();
  // The nearest .npmrc may come from a cloned repository, so it gets no private addresses and no variable expansion.
  if (!userRegistry || ![defaultUrl, userRegistry, `${userRegistry}/`].includes(nearestRegistry)) {
    return { url: parseRegistryUrl(nearestRegistry), kind: 'service' };
  }
  const expandedUrl = userRegistry.replace(/\$\{(\w+)\}/g, (match, name: string) => process.env[name] ?? match);
  return { url: parseRegistryUrl(expandedUrl), kind: 'configured' };
}
