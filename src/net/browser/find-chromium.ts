import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { getHomeDirectory } from '../../config/directories.ts';
import type { Config } from '../../config/settings.ts';
import { createFailure, createSuccess, type Result } from '../../core/result.ts';

const UNIX_COMMANDS = [
  'chromium',
  'chromium-browser',
  'google-chrome-stable',
  'google-chrome',
  'microsoft-edge-stable',
  'microsoft-edge',
];
const MACOS_APP_NAMES = ['Chromium', 'Google Chrome', 'Microsoft Edge'];
const WINDOWS_APP_PATHS = [
  'Chromium/Application/chrome.exe',
  'Google/Chrome/Application/chrome.exe',
  'Microsoft/Edge/Application/msedge.exe',
];

/** Skips relative directories: such a `PATH` entry would run an executable from an untrusted working directory. */
const combinePaths = (directories: (string | undefined)[], files: string[]): string[] =>
  files.flatMap((file) =>
    directories.flatMap((directory) => (directory && isAbsolute(directory) ? [join(directory, file)] : [])),
  );

function listCandidatePaths(): string[] {
  const { PATH = '', LOCALAPPDATA, PROGRAMFILES, 'PROGRAMFILES(X86)': programFilesX86 } = process.env;
  const pathDirectories = PATH.split(delimiter);
  if (process.platform === 'win32') {
    return [
      ...combinePaths([LOCALAPPDATA, PROGRAMFILES, programFilesX86], WINDOWS_APP_PATHS),
      ...combinePaths(pathDirectories, ['chrome.exe', 'msedge.exe']),
    ];
  }
  const appDirectories =
    process.platform === 'darwin' ? ['/Applications', join(getHomeDirectory(), 'Applications')] : [];
  const appPaths = MACOS_APP_NAMES.map((name) => `${name}.app/Contents/MacOS/${name}`);
  return [
    ...combinePaths(appDirectories, appPaths),
    // Agent hosts start their servers with a minimal PATH.
    ...combinePaths([...pathDirectories, '/usr/bin', '/usr/local/bin', '/snap/bin'], UNIX_COMMANDS),
    '/opt/google/chrome/chrome',
    '/opt/microsoft/msedge/msedge',
  ];
}

function isExecutableFile(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** Returns the path of the browser executable, without running it. */
export function findChromium({ 'browser.path': configuredPath }: Config): Result<string> {
  const executablePath = (configuredPath ? [configuredPath] : listCandidatePaths()).find(isExecutableFile);
  if (executablePath) return createSuccess(executablePath);
  return createFailure(
    'needs_browser',
    configuredPath
      ? `browser.path is ${configuredPath}, which is not an executable file.`
      : 'No Chromium, Chrome or Edge was found.',
    'Ask the user to install one, or to set browser.path (LOOKGLASS_BROWSER_PATH) to its executable.',
  );
}
