// The other extractors. They are installed in the work directory, so that the project does not depend on them.

import { execSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type LabeledPage, WORK_DIRECTORY } from './corpus.ts';

export type PageConverter = (page: LabeledPage) => string | Promise<string>;

const PEER_VERSIONS = { '@mdream/js': '1.7.2', defuddle: '0.19.13', linkedom: '0.18.15' };
const ENTRY_SOURCE = `export { htmlToMarkdown } from '@mdream/js';
export { withMinimalPreset } from '@mdream/js/preset/minimal';
export { Defuddle } from 'defuddle/node';
export { parseHTML } from 'linkedom';
`;

export async function loadPeers(): Promise<Record<string, PageConverter>> {
  const directory = join(WORK_DIRECTORY, 'peers');
  const entryPath = join(directory, 'index.mjs');
  if (!existsSync(entryPath)) {
    mkdirSync(directory, { recursive: true });
    writeFileSync(join(directory, 'package.json'), JSON.stringify({ private: true, dependencies: PEER_VERSIONS }));
    execSync('npm install --ignore-scripts', { cwd: directory, stdio: 'inherit' });
    writeFileSync(entryPath, ENTRY_SOURCE);
  }
  const { htmlToMarkdown, withMinimalPreset, Defuddle, parseHTML } = await import(pathToFileURL(entryPath).href);
  return {
    '@mdream/js': ({ html, url }) => htmlToMarkdown(html, withMinimalPreset({ origin: url })),
    // With `useAsync` enabled, Defuddle sends requests to third-party services for some pages.
    Defuddle: async ({ html, url }) =>
      (await Defuddle(parseHTML(html).document, url, { markdown: true, useAsync: false })).content,
  };
}
