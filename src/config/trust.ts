import { hash } from 'node:crypto';
import { mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { UsageError } from '../core/result.ts';
import { type Environment, getUserDirectory } from './directories.ts';
import { readSettingsFile } from './settings-file.ts';

export const PROJECT_CONFIG_FILE_NAME = '.lookglass.json';
export type TrustDecision = 'trusted' | 'ignored';

/** The file is read once, so the same bytes are hashed, displayed and parsed. */
export interface ProjectConfigFile {
  path: string;
  bytes: Buffer;
}

/** Each project has its own record file, so concurrent `trust` commands cannot overwrite each other's decision. */
function getTrustRecordPath(configPath: string, env: Environment): string {
  // Only the directory is resolved: a symlink to a trusted file in another project must not inherit its trust.
  const directoryHash = hash('sha256', realpathSync(dirname(configPath))).slice(0, 32);
  return join(getUserDirectory('config', env), 'trust', `${directoryHash}.json`);
}

/** Finds the nearest `.lookglass.json` at or above `startDirectory`. */
export function findProjectConfigFile(startDirectory: string): ProjectConfigFile | undefined {
  for (let directory = resolve(startDirectory); ; directory = dirname(directory)) {
    const path = join(directory, PROJECT_CONFIG_FILE_NAME);
    const bytes = readSettingsFile(path);
    if (bytes) return { path, bytes };
    if (dirname(directory) === directory) return undefined;
  }
}

/** Returns the user's decision for exactly this path and content; `changed` if it was made for other content. */
export function getTrustDecision(file: ProjectConfigFile, env: Environment): TrustDecision | 'changed' | 'new' {
  try {
    const recordJson = readFileSync(getTrustRecordPath(file.path, env), 'utf8');
    const { sha256, decision } = JSON.parse(recordJson) as { sha256: string; decision: string };
    if (sha256 !== hash('sha256', file.bytes)) return 'changed';
    return decision === 'trusted' || decision === 'ignored' ? decision : 'new';
  } catch {
    return 'new';
  }
}

export function saveTrustDecision({ path, bytes }: ProjectConfigFile, decision: TrustDecision, env: Environment): void {
  const recordPath = getTrustRecordPath(path, env);
  const record = { version: 1, path, sha256: hash('sha256', bytes), decision };
  try {
    mkdirSync(dirname(recordPath), { recursive: true, mode: 0o700 });
    writeFileSync(recordPath, `${JSON.stringify(record)}\n`, { mode: 0o600 });
  } catch (error) {
    throw new UsageError(`${recordPath} cannot be written: ${(error as NodeJS.ErrnoException).code}.`);
  }
}
