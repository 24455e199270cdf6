import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { extract } from '../../src/index.ts';
import { getDataPath, importScorer } from '../data-directory.ts';

export interface LabeledClaim {
  claim: string;
  evidence: string;
  supported: boolean;
  /** The name of the data set. */
  source: string;
}

/** A model-labelled claim about a documentation page. */
export interface DocumentationClaim extends LabeledClaim {
  page: string;
  kind: string;
  /** The deciding text, if it was labelled and the page makes the claim. */
  quote?: string | null;
}

interface CorpusPage {
  id: string;
  url: string;
  type: string;
  html: string;
  text?: string;
}

/** Reads the claims that the annotators of WiCE and AttributionBench labeled. */
export function readLabeledClaims(): LabeledClaim[] {
  const lines = gunzipSync(readFileSync(getDataPath('corpora/claims/dev.jsonl.gz')))
    .toString()
    .trim()
    .split('\n');
  return lines.map((line) => JSON.parse(line));
}

export async function readPagesByType(pageType: string): Promise<CorpusPage[]> {
  const { pages } = await importScorer<{ pages(directory: string): Generator<CorpusPage> }>('score-pages.mjs');
  return [...pages(getDataPath('corpora/pages/wcxb')).filter(({ type }) => type === pageType)];
}

/** Reads `docs-dev` from the evaluation data, and the other sets from eval/claims/data. */
export async function readDocumentationClaims(setNames: string[]): Promise<DocumentationClaim[]> {
  const readLocalFile = (name: string): string => readFileSync(new URL(`data/${name}`, import.meta.url), 'utf8');
  const pagesById = new Map((await readPagesByType('documentation')).map((page) => [page.id, page]));
  const markdownById = new Map<string, string>();
  const loadMarkdown = (id: string): string => {
    const page = pagesById.get(id);
    return page ? extract(page.html, { url: page.url }).markdown : readLocalFile(`${id}.md`);
  };
  return setNames.flatMap((source) => {
    const fileName = `${source}.jsonl`;
    const lines =
      source === 'docs-dev' ? readFileSync(getDataPath('corpora/claims', fileName), 'utf8') : readLocalFile(fileName);
    return lines
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line))
      .map((claim) => ({ ...claim, source, evidence: markdownById.getOrInsertComputed(claim.page, loadMarkdown) }));
  });
}

/** Returns markdown sorted by URL, so that adjacent pages often share a site and a subject. */
export async function readDocumentationPages(): Promise<{ url: string; text: string }[]> {
  return (await readPagesByType('documentation'))
    .map(({ html, url }) => ({ url, text: extract(html, { url }).markdown }))
    .filter(({ text }) => text)
    .sort((a, b) => (a.url < b.url ? -1 : 1));
}
