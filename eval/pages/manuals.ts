// Checks the conversion of whole manuals by rule. `.ci/install/40-manuals` installs them.
// Selectors for each generator's markup define what is expected, independently of the extractor.

import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { selectAll, selectOne } from 'css-select';
import { DomUtils, parseDocument } from 'htmlparser2';
import { extract } from '../../src/extract/extract.ts';
import { normalizeText } from './corpus.ts';
import { MANUALS, type Manual } from './manual-selectors.ts';
import { listFencedLines, MARKDOWN_SYNTAX } from './metrics.ts';

const MANUALS_DIRECTORY = '/opt/lookglass-ci/manuals';
const ANY_HEADING = 'h1, h2, h3, h4, h5, h6';
/** Permalinks, source links and buttons, which are not part of the text that contains them. */
const CONTROLS =
  '.headerlink, .viewcode-link, .permalink, a.mark, .srclink, a.src, a.link[href*="src/"], .selflink, button, .notable-traits, .lineno, pre summary';

export const ITEM_KINDS = ['titles', 'headings', 'signatures', 'code', 'deprecations', 'links', 'boilerplate'] as const;
export type ItemKind = (typeof ITEM_KINDS)[number];
/** The texts of one page by kind. Those in `boilerplate` must be absent from the markdown, and the others present. */
export type PageItems = Record<ItemKind, string[]>;

/** Returns null for a page without content, such as a redirect. */
export function readExpectedItems(html: string, manual: Manual): PageItems | null {
  const document = parseDocument(html);
  const content = selectOne(manual.content, document.children);
  if (!content) return null;
  const readTexts = (selector: string | undefined, root: typeof content | typeof document = content): string[] =>
    (selector ? selectAll(selector, root) : [])
      .map((node) => DomUtils.textContent(node).replaceAll('\u200b', ''))
      .filter(normalizeText);
  for (const node of selectAll(CONTROLS, document.children)) DomUtils.removeElement(node);
  for (const node of selectAll('br', content)) DomUtils.replaceElement(node, parseDocument('\n'));
  const titles = readTexts(manual.title, document).slice(0, 1);
  const boilerplate = readTexts(manual.boilerplate, document);
  for (const node of manual.ignored ? selectAll(manual.ignored, content) : []) DomUtils.removeElement(node);
  const contentText = normalizeText(DomUtils.textContent(content));
  return {
    titles,
    headings: readTexts(ANY_HEADING),
    signatures: readTexts(manual.signatures),
    code: readTexts(manual.code ?? 'pre:not(:has(pre))'),
    deprecations: readTexts(manual.deprecations),
    links: readTexts(manual.links),
    boilerplate: boilerplate.filter((text) => !contentText.includes(normalizeText(text))),
  };
}

/** The entries of `texts` that are not in `output`. A text that is expected twice must occur twice. */
function findMissingTexts(texts: string[], output: string): string[] {
  const nextOffsets = new Map<string, number>();
  return texts.filter((text) => {
    const key = normalizeText(text);
    const offset = output.indexOf(key, nextOffsets.get(key));
    if (offset >= 0) nextOffsets.set(key, offset + key.length);
    return offset < 0;
  });
}

/** Converts `html`, and returns the items of `expected` that fail their check. */
export function findFailedItems(html: string, url: string, expected: PageItems, manual: Manual): PageItems {
  const { markdown, title } = extract(html, { url });
  const lines = markdown
    .replace(/^[ >]*```.*/gm, '')
    .replace(MARKDOWN_SYNTAX, '')
    .replaceAll('<br>', ' ')
    .split('\n');
  const text = normalizeText(lines.join(' '));
  const headingText = normalizeText(lines.filter((line) => /#{1,6} |\*\*/.test(line)).join(' '));
  // In a table cell, a code block is written as inline code.
  const codeText = normalizeText([...listFencedLines(markdown), ...(markdown.match(/^[\s>]*\|.*/gm) ?? [])].join(' '));
  const namesPage = (pageName: string): boolean =>
    normalizeText(title ?? '').includes(normalizeText(pageName.replace(manual.titleAffix ?? /^$/, '')));
  return {
    titles: expected.titles.filter((pageName) => !namesPage(pageName)).map((pageName) => `${pageName} ≠ ${title}`),
    headings: findMissingTexts(expected.headings, headingText),
    signatures: findMissingTexts(expected.signatures, text),
    code: findMissingTexts(expected.code, codeText),
    deprecations: findMissingTexts(expected.deprecations, text),
    links: findMissingTexts(expected.links, text),
    boilerplate: expected.boilerplate.filter((item) => text.includes(normalizeText(item))),
  };
}

/** Yields every `stride`-th page of `manual`. The URL has no word that suggests documentation. */
export function* readManualPages(manual: Manual, stride: number): Generator<{ html: string; url: string }> {
  const directory = join(MANUALS_DIRECTORY, manual.name);
  const paths = globSync('**/*.html', { cwd: directory }).filter((path) => !manual.excludedPaths?.test(path));
  for (const path of paths.sort().filter((_, index) => index % stride === 0))
    yield { html: readFileSync(join(directory, path), 'utf8'), url: `https://site.test/${path}` };
}

export type SweepCounts = Record<ItemKind, { total: number; failures: string[] }>;

export function sweepManual(manual: Manual, stride: number): SweepCounts {
  const counts = Object.fromEntries(ITEM_KINDS.map((kind) => [kind, { total: 0, failures: [] as string[] }]));
  for (const { html, url } of readManualPages(manual, stride)) {
    const expected = readExpectedItems(html, manual);
    if (!expected) continue;
    const failed = findFailedItems(html, url, expected, manual);
    for (const kind of ITEM_KINDS) {
      const count = counts[kind] as SweepCounts[ItemKind];
      count.total += expected[kind].length;
      count.failures.push(...failed[kind].map((text) => `${url}: ${text.slice(0, 100)}`));
    }
  }
  return counts as SweepCounts;
}

// Usage: node eval/pages/manuals.ts [STRIDE]. Prints a row for each manual, and the failures to stderr.
if (import.meta.main) {
  for (const manual of MANUALS) {
    const counts = Object.values(sweepManual(manual, Number(process.argv[2] ?? 1)));
    const cells = counts.map(({ total, failures }) => (total ? `${total - failures.length}/${total}` : ''));
    console.log(`| ${[manual.generator, manual.name, ...cells].join(' | ')} |`);
    for (const failure of counts.flatMap(({ failures }) => failures)) console.error(failure);
  }
}
