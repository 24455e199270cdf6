import { join, posix } from 'node:path';
import { getHomeDirectory } from '../../config/directories.ts';
import { PUBLIC_REGISTRY_URLS } from './public-urls.ts';
import { RegistryConfigError, readConfigFile, type SelectRegistries } from './registry-access.ts';
import { isPublicRegistry } from './registry-client.ts';

function getGoEnvPath(): string {
  const { GOENV, APPDATA = '', XDG_CONFIG_HOME } = process.env;
  if (GOENV) return GOENV;
  if (process.platform === 'win32') return join(APPDATA, 'go/env');
  if (process.platform === 'darwin') return join(getHomeDirectory(), 'Library/Application Support/go/env');
  return join(XDG_CONFIG_HOME || join(getHomeDirectory(), '.config'), 'go/env');
}

/** Returns what `go env NAME` prints, or '' for the default. */
export function getGoSetting(name: string, canReadDisk: boolean): string {
  const findInFile = (text: string): string | undefined => text.match(new RegExp(`^${name}=(.*)`, 'm'))?.[1]?.trim();
  return process.env[name] || (canReadDisk && readConfigFile(getGoEnvPath(), findInFile)) || '';
}

/** Whether one of the comma-separated globs matches a prefix of `modulePath`. */
function matchesPathPrefix(globs: string, modulePath: string): boolean {
  return globs.split(',').some((text) => {
    const glob = text.trim().replace(/\/$/, '');
    return glob !== '' && posix.matchesGlob(modulePath.split('/', glob.split('/').length).join('/'), glob);
  });
}

export const selectGoRegistries: SelectRegistries = async ({ name, projectDirectory }, access) => {
  const getSetting = (key: string): string => getGoSetting(key, projectDirectory !== undefined);
  if (!/^[^/]*\./.test(name))
    throw new RegistryConfigError('A module path starts with a domain. For the standard library, fetch its web page.');
  const isPrivate = matchesPathPrefix(`${getSetting('GOPRIVATE')},${getSetting('GONOSUMDB')}`, name);
  if (matchesPathPrefix(getSetting('GONOPROXY') || getSetting('GOPRIVATE'), name))
    throw new RegistryConfigError('GOPRIVATE or GONOPROXY excludes it from module proxies.');
  const entries = [...(getSetting('GOPROXY') || PUBLIC_REGISTRY_URLS.golang).matchAll(/([^\s,|]+)\s*([,|]?)/g)];
  const endIndex = entries.findIndex(([, url]) => url === 'direct' || url === 'off');
  const choices = entries
    .slice(0, endIndex < 0 ? undefined : endIndex)
    .map(([, url = '', separator]) => ({
      url: url.includes('://') ? url : `https://${url}`,
      isPrivate,
      shouldContinueOnError: separator === '|',
    }))
    .filter(({ url }) => !(isPrivate && isPublicRegistry('golang', url)));
  if (choices.length === 0) throw new RegistryConfigError('GOPROXY names no module proxy that may receive this name.');
  for (const { url } of choices) access.trustUrl(url);
  return choices;
};
