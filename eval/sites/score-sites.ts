import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createWeb } from '../../src/index.ts';
import { formatSearchResult } from '../../src/tools/search/format.ts';
import { serveStaticSite } from './serve.ts';

interface Question {
  id: string;
  site: string;
  kind: string;
  question: string;
  pattern: string;
  pages: string[];
}

const REPLY_PREFIX_CHARS = 4000;
const normalizeText = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, ' ');
const normalizeUrl = (url: string): string => url.replace(/#.*/, '').replace(/\/index\.html$/, '/');

export interface Row {
  id: string;
  question: string;
  name: string;
  kind: string;
  isAnswered: boolean;
  isInTop3: boolean;
  isFirst: boolean;
  requestCount: number;
  replyChars: number;
}

/** Asks each question of the corpus, with one cache for each site. Returns one row for each question. */
export async function scoreSites(
  corpusDirectory: string,
  sitesDirectory: string,
  siteNames?: string[],
): Promise<Row[]> {
  const readCorpusFile = (name: string): string => readFileSync(join(corpusDirectory, name), 'utf8').trim();
  const sites = JSON.parse(readCorpusFile('sites.json')) as { name: string; prefix: string }[];
  const questions = readCorpusFile('questions.jsonl')
    .split('\n')
    .map((line) => JSON.parse(line) as Question);
  const rows: Row[] = [];
  for (const { name, prefix } of sites.filter((site) => siteNames?.includes(site.name) ?? true)) {
    using server = await serveStaticSite(join(sitesDirectory, name), prefix);
    const web = createWeb({ proxy: server.proxyUrl, timeout: 60_000 });
    const site = `http://${name}.site.test${prefix}`;
    for (const [index, { id, kind, question, pattern, pages }] of questions
      .filter((row) => row.site === name)
      .entries()) {
      const result = await web.search(question, { site });
      const reply = formatSearchResult(result);
      const requestUrls = server.requestUrls.splice(0);
      const expectedUrls = pages.map((page) => normalizeUrl(site + page));
      const isAnswered = new RegExp(pattern).test(normalizeText(reply.slice(0, REPLY_PREFIX_CHARS)));
      const isInTop3 = result.results.slice(0, 3).some(({ url }) => expectedUrls.includes(normalizeUrl(url)));
      rows.push({
        id,
        question,
        name,
        kind,
        isAnswered,
        isInTop3,
        isFirst: index === 0,
        requestCount: requestUrls.length,
        replyChars: reply.length,
      });
    }
    await web.close();
  }
  return rows;
}
