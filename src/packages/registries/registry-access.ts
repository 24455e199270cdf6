import { getBareHostname } from '../../config/normalize.ts';
import type { Config } from '../../config/settings.ts';
import { buildBasicAuthorization } from '../../net/endpoint.ts';
import { isLocalHost } from '../../net/ip-address.ts';
import { keepText, ProjectFileError, readProjectFile } from '../project/project-files.ts';
import type { ProjectDependency } from '../project/types.ts';

/** What the choice of a package's registry depends on. */
export interface RegistryQuery {
  name: string;
  config: Config;
  /** Undefined if nothing may be read from disk. Then only settings and environment variables apply. */
  projectDirectory: string | undefined;
  dependency: ProjectDependency | undefined;
}

export interface RegistryChoice {
  url: string;
  /** The configuration or a lockfile assigns this name to the registry, as opposed to mirroring every name. */
  isPrivate?: boolean;
  /** Try the next registry after any error, instead of only after "not found". */
  shouldContinueOnError?: boolean;
}

/**
 * Returns the registries to try, in order, and records the user's own origins and credentials in `access`.
 * Throws a `RegistryConfigError` if no registry may be asked.
 */
export type SelectRegistries = (query: RegistryQuery, access: RegistryAccess) => Promise<RegistryChoice[]>;

export const getLockedRegistryUrl = (dependency: ProjectDependency | undefined): string | undefined =>
  dependency?.origin.kind === 'registry' ? dependency.origin.url : undefined;

export class RegistryConfigError extends ProjectFileError {}

/** Parses a configuration file, or returns undefined if there is none. Ignoring a broken one could leak a name. */
export function readConfigFile<T>(path: string, parse: (text: string) => T): T | undefined {
  try {
    const text = readProjectFile(path, keepText);
    return text === undefined ? undefined : parse(text);
  } catch {
    throw new RegistryConfigError(`${path} cannot be read or parsed.`);
  }
}

export const formatBasicAuthorization = (username: string, password: string): string =>
  `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`;

/** The origins and credentials of the user's own configuration. Nothing from a project's files may be added to it. */
export class RegistryAccess {
  readonly #origins = new Set<string>();
  /** By `//host/path/` prefix. */
  readonly #authorizations = new Map<string, string>();

  /** Exempts the origin of `text` from the URL policy, and uses the credentials in it for that origin. */
  trustUrl(text: string | undefined, authorization?: string): void {
    const url = text && URL.parse(text);
    if (!url) return;
    this.#origins.add(url.origin);
    const value = authorization ?? buildBasicAuthorization(url);
    if (value) this.addAuthorization(`//${url.host}/`, value);
  }

  /** @param prefix A URL, with or without its scheme. The first value for a prefix is kept. */
  addAuthorization(prefix: string, authorization: string): void {
    if (/^[ -~]+$/.test(authorization))
      this.#authorizations.getOrInsert(prefix.replace(/^https?:/, '').replace(/\/?$/, '/'), authorization);
  }

  getAuthorization(url: URL): string | undefined {
    // A project could otherwise name the host with `http:`, and have the credential sent unencrypted.
    const isSecure = url.protocol === 'https:' || this.#origins.has(url.origin) || isLocalHost(getBareHostname(url));
    const prefixes = [...this.#authorizations.keys()].filter((prefix) =>
      `//${url.host}${url.pathname}`.startsWith(prefix),
    );
    const [longestPrefix = ''] = prefixes.sort((a, b) => b.length - a.length);
    return isSecure ? this.#authorizations.get(longestPrefix) : undefined;
  }

  isTrusted(url: URL): boolean {
    return this.#origins.has(url.origin) || this.getAuthorization(url) !== undefined;
  }
}
