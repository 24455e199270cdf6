import type { Extracted, ExtractOptions } from '../types.ts';
import type { BlockClassifier } from './main-content/block-classifier.ts';
import { pruneBlocks, type SegmentedPage, segmentPage } from './main-content/blocks.ts';
import { createUnreadPostsNotice } from './main-content/forum/thread-status.ts';
import { findFragmentSection } from './main-content/fragment-section.ts';
import { PageStatistics } from './main-content/page-statistics.ts';
import { selectMainContent } from './main-content/select-main-content.ts';
import { LinkResolver, parseOptionalUrl } from './markdown/link-resolver.ts';
import { writeMarkdown } from './markdown/write-markdown.ts';
import { type DeclaredMetadata, extractHtmlMetadata, readDeclaredMetadata } from './metadata.ts';
import { normalizeDom } from './normalize/normalize-dom.ts';
import { findPageTitle, type PageTitle } from './page-title.ts';
import type { DomNode } from './parse/dom.ts';
import { type HtmlDocument, parseHtml } from './parse/parse-html.ts';

/** A page with more blocks is a book or a data dump, where boilerplate is negligible: it is kept whole. */
const MAX_CLASSIFIED_BLOCKS = 30_000;

export interface ParsedDocument {
  pageUrl: URL | undefined;
  page: HtmlDocument;
  /** Maps each footnote reference to its footnote. */
  footnotes: Map<DomNode, DomNode>;
  metadata: DeclaredMetadata;
  segments: SegmentedPage;
  title: PageTitle;
}

/** Parses, normalizes and segments `html`. These stages need no weights, so training also uses them. */
export function prepareDocument(html: string, url: string | undefined): ParsedDocument {
  const pageUrl = parseOptionalUrl(url);
  const page = parseHtml(html);
  const footnotes = normalizeDom(page);
  const metadata = readDeclaredMetadata(page);
  const segments = segmentPage(page.body, pageUrl?.hostname ?? '');
  return { pageUrl, page, footnotes, metadata, segments, title: findPageTitle(segments.blocks, metadata) };
}

function keepReferencedFootnotes({ footnotes }: ParsedDocument, keepMask: Uint8Array): void {
  for (const [reference, { blockStart, blockEnd }] of footnotes)
    if (keepMask[reference.blockStart] && blockStart >= 0) keepMask.fill(1, blockStart, blockEnd);
}

const isTexRendererScript = (node: DomNode): boolean =>
  node.name === 'script' && /mathjax|katex/i.test(node.getAttribute('src') ?? node.text.slice(0, 200));

/** Runs every extraction stage. Cross-validation passes its own `classifier` in place of the shipped one. */
export function extractWithClassifier(classifier: BlockClassifier, html: string, options: ExtractOptions): Extracted {
  const document = prepareDocument(html, options.url);
  const { pageUrl, page } = document;
  const { blocks } = document.segments;
  const metadata = extractHtmlMetadata(page, document.metadata);
  const section = findFragmentSection(pageUrl?.hash.slice(1) ?? '', page, blocks);
  const shouldClassify = options.view !== 'whole' && blocks.length > 0 && blocks.length <= MAX_CLASSIFIED_BLOCKS;
  const stats = shouldClassify && new PageStatistics(document);
  const { keepMask, unreadPosts } = stats
    ? selectMainContent(stats, classifier.scoreBlocks(stats))
    : { keepMask: new Uint8Array(blocks.length).fill(1), unreadPosts: null };
  if (section) keepMask.fill(1, section.start, section.containerEnd);
  keepReferencedFootnotes(document, keepMask);
  const omittedChars = blocks.reduce((sum, block, index) => sum + (keepMask[index] ? 0 : block.charCount), 0);
  if (section) keepReferencedFootnotes(document, keepMask.fill(0, 0, section.start).fill(0, section.end));
  pruneBlocks(page.body, keepMask);
  const baseElement = page.headElements.find((node) => node.name === 'base' && node.getAttribute('href'));
  const linkResolver = new LinkResolver(pageUrl, baseElement?.getAttribute('href'));
  const markdown = writeMarkdown(page.body, {
    linkResolver,
    hasTexRenderer: page.headElements.some(isTexRendererScript),
    keepsSamePageLinks: section !== null,
  });
  const extracted = { markdown, title: document.title.text, ...metadata, omittedChars, section: section?.name ?? null };
  if (!unreadPosts || section) return extracted;
  return { ...extracted, notices: [createUnreadPostsNotice(unreadPosts, (href) => linkResolver.resolveUrl(href))] };
}
