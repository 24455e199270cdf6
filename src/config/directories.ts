import { homedir, userInfo } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { UsageError } from '../core/result.ts';

export type Environment = Record<string, string | undefined>;

const USER_DIRECTORIES = {
  config: { xdgVariable: 'XDG_CONFIG_HOME', unixPath: '.config', windowsPath: 'AppData/Roaming/lookglass' },
  data: { xdgVariable: 'XDG_DATA_HOME', unixPath: '.local/share', windowsPath: 'AppData/Local/lookglass/data' },
  cache: { xdgVariable: 'XDG_CACHE_HOME', unixPath: '.cache', windowsPath: 'AppData/Local/lookglass/cache' },
} as const;

/** Ignores an empty or relative HOME, with which files in the working directory would be trusted as the user's. */
export function getHomeDirectory(env: Environment = process.env): string {
  const envDirectory = process.platform === 'win32' ? env.USERPROFILE : env.HOME;
  if (envDirectory && isAbsolute(envDirectory)) return envDirectory;
  return isAbsolute(homedir()) ? homedir() : userInfo().homedir;
}

export function getWorkingDirectory(): string {
  try {
    return process.cwd();
  } catch {
    throw new UsageError('The working directory no longer exists, so its settings cannot be read. Change to another.');
  }
}

/** The per-user lookglass directory of that kind. macOS uses the XDG layout, as most command-line tools do. */
export function getUserDirectory(kind: keyof typeof USER_DIRECTORIES, env: Environment = process.env): string {
  const { xdgVariable, unixPath, windowsPath } = USER_DIRECTORIES[kind];
  const xdgDirectory = env[xdgVariable];
  if (xdgDirectory && isAbsolute(xdgDirectory)) return join(xdgDirectory, 'lookglass');
  if (process.platform === 'win32') return join(getHomeDirectory(env), windowsPath);
  return join(getHomeDirectory(env), unixPath, 'lookglass');
}
