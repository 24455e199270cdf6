// The corpus has one directory per data set, of Brotli-compressed JSON Lines files with one page per line.

import { hash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { brotliDecompressSync } from 'node:zlib';
import { getDomain } from 'tldts';
import { getDataPath } from '../data-directory.ts';

export interface LabeledPage {
  id: string;
  url?: string;
  type: string;
  html: string;
  /** The main content. Pages without it have snippets that must (`with`) and must not (`without`) be extracted. */
  text?: string;
  with?: string[];
  without?: string[];
}

export const FOLD_COUNT = 5;
/** For the training rows, the model of each fold, and the installed peers. */
export const WORK_DIRECTORY = process.env.PAGES_WORK ?? join(tmpdir(), 'lookglass-pages');

export const listDataSets = (): string[] =>
  readdirSync(getDataPath('corpora/pages'), { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map((entry) => entry.name)
    .sort();

export function* readPages(dataSet: string): Generator<LabeledPage> {
  const directory = getDataPath('corpora/pages', dataSet);
  const fileNames = readdirSync(directory).filter((name) => name.endsWith('.jsonl.br'));
  for (const fileName of fileNames.sort()) {
    const bytes = brotliDecompressSync(readFileSync(join(directory, fileName)));
    for (let start = 0, end = 0; start < bytes.length; start = end + 1) {
      end = bytes.indexOf(10, start);
      if (end < 0) end = bytes.length;
      if (end > start) yield JSON.parse(bytes.toString('utf8', start, end));
    }
  }
}

/** All pages of a site share a fold, across data sets. An archived page belongs to the original site. */
export function computeFold(url = ''): number {
  const site = getDomain(url.replace(/^.*web\.archive\.org\/web\/\w+\//, '')) ?? url;
  return hash('sha256', site, 'buffer').readUInt32LE() % FOLD_COUNT;
}

export const splitWords = (text: string): string[] =>
  text.toLowerCase().match(/[\p{L}\p{N}](?:[\p{L}\p{N}_]*[\p{L}\p{N}])?/gu) ?? [];

/** The lowercased words of `text` without separators, for comparisons that ignore formatting. */
export const normalizeText = (text: string): string => splitWords(text).join('');

export function countOccurrences<T>(items: T[]): Map<T, number> {
  const counts = new Map<T, number>();
  for (const item of items) counts.set(item, (counts.get(item) ?? 0) + 1);
  return counts;
}
