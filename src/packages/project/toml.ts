import { parse } from 'smol-toml';
import { readProjectFile } from './project-files.ts';

export const parseToml = (text: string): Record<string, unknown> => parse(text, { integersAsBigInt: 'asNeeded' });

/** A missing file is an empty table. */
export const readToml = (path: string): Record<string, unknown> => readProjectFile(path, parseToml) ?? {};
