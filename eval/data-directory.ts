import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';

/** The path of a file of the evaluation data, which is not part of the repository: see eval/README.md. */
export function getDataPath(...segments: string[]): string {
  const directory = process.env.LOOKGLASS_EVAL_DIR;
  if (!directory) throw new Error('LOOKGLASS_EVAL_DIR is not set: see eval/README.md.');
  return join(resolve(directory), ...segments);
}

/** Imports one of the scorers that are distributed with the data. */
export function importScorer<Exports>(fileName: string): Promise<Exports> {
  return import(pathToFileURL(getDataPath('tools', fileName)).href);
}
