// The benchmark's inputs, in three sizes. They come from Debian's packages, and nothing was tuned on them.
import { execFileSync } from 'node:child_process';
import { globSync, readFileSync, statSync } from 'node:fs';

export interface BenchmarkInput {
  sizeName: string;
  html: string;
  pdf: Buffer;
  searchHits: { title: string; content: string | undefined }[];
  claimCount: number;
  /** The text of generated documents, packages and sites. */
  paragraphs: string[];
}

const PAGE_GLOB = '/usr/share/doc/python3.11/html/library/*.html';
const PDF_PATH = '/usr/share/doc/shared-mime-info/shared-mime-info-spec.pdf';

function readPagesNearSize(targetBytes: number, pageCount: number): string[] {
  const getDistance = (path: string): number => Math.abs(statSync(path).size - targetBytes);
  const paths = globSync(PAGE_GLOB).sort((a, b) => getDistance(a) - getDistance(b));
  return paths.slice(0, pageCount).map((path) => readFileSync(path, 'utf8'));
}

/** Puts the content of different pages into the layout of the first. A repeated page would favor every cache. */
function joinPages([first = '', ...others]: string[]): string {
  const [startTag, endTag] = ['<div class="body" role="main">', '<div class="clearer">'];
  const contents = others.map((html) => html.slice(html.indexOf(startTag) + startTag.length, html.indexOf(endTag)));
  return first.replace(endTag, () => contents.join('') + endTag);
}

function assemblePdf(pageRange: string, copyCount = 1): Buffer {
  const selections = Array.from({ length: copyCount }, () => [PDF_PATH, pageRange]).flat();
  return execFileSync('qpdf', ['--empty', '--pages', ...selections, '--', '-'], { maxBuffer: 1e8 });
}

export function loadInputs(): [small: BenchmarkInput, typical: BenchmarkInput, tenfold: BenchmarkInput] {
  const typicalPages = readPagesNearSize(100_000, 12);
  const joinedHtml = joinPages(typicalPages);
  const tenfoldHtml = joinedHtml.length > 1_050_000 ? joinPages(typicalPages.slice(0, 11)) : joinedHtml;
  const snippets = [...joinedHtml.matchAll(/<p>([^<]{120,300})/g)].map(([, text]) => text);
  const buildHits = (length: number): BenchmarkInput['searchHits'] =>
    Array.from({ length }, (_, index) => ({ title: `Result ${index}`, content: snippets[index % snippets.length] }));
  const buildParagraphs = (length: number): string[] =>
    Array.from(
      { length },
      (_, index) => `Item ${index}: ${snippets[index % snippets.length]?.replace(/[^\w.,]+/g, ' ')}`,
    );
  return [
    {
      sizeName: 'small',
      html: joinPages(readPagesNearSize(20_000, 1)),
      pdf: assemblePdf('1-2'),
      searchHits: buildHits(2),
      claimCount: 3,
      paragraphs: buildParagraphs(20),
    },
    {
      sizeName: 'typical',
      html: joinPages(typicalPages.slice(0, 1)),
      pdf: assemblePdf('1-z'),
      searchHits: buildHits(5),
      claimCount: 10,
      paragraphs: buildParagraphs(200),
    },
    {
      sizeName: 'tenfold',
      html: tenfoldHtml,
      pdf: assemblePdf('1-z', 10),
      searchHits: buildHits(50),
      claimCount: 100,
      paragraphs: buildParagraphs(2000),
    },
  ];
}

/** An answer that quotes `claimCount` sentences of a page and cites its source id. */
export function buildAnswer(markdown: string, sourceId: string, claimCount: number): string {
  const sentences = markdown.match(/(?<=^|\. )[A-Z][\w ,'’()-]{30,200}\.(?= |$)/gm) ?? [];
  return Array.from({ length: claimCount }, (_, index) => `${sentences[index % sentences.length]} [${sourceId}]`).join(
    '\n\n',
  );
}
