import { decodeHTML } from 'entities/decode';
import { stripInvisibleCharacters } from '../invisible-characters.ts';
import { HINT_BYLINE, HINT_COMMENT, HINT_DATE } from './parse/class-hints.ts';
import {
  collapseWhitespace,
  type DomNode,
  findClosest,
  findDescendant,
  getNextNode,
  getTextContent,
  HAS_ITEMPROP,
} from './parse/dom.ts';
import type { HtmlDocument } from './parse/parse-html.ts';

export interface HtmlMetadata {
  author: string | null;
  /** `YYYY-MM-DD`. */
  published: string | null;
  language: string | null;
}

export type JsonLdNode = Record<string, unknown>;

/** The metadata that a page declares in its title, meta tags and JSON-LD. */
export interface DeclaredMetadata {
  title: string;
  meta: Map<string, string>;
  jsonLdNodes: JsonLdNode[];
}

const CREATIVE_WORK_TYPE = /Article|Posting|Report|Recipe|Review|Question|HowTo|Book|Course/;
const MONTH_ABBREVIATIONS = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ');

export const getJsonLdType = (jsonLdNode: JsonLdNode): string =>
  [jsonLdNode['@type']]
    .flat()
    .filter((type) => typeof type === 'string')
    .join(' ');
export const isJsonLdNode = (value: unknown): value is JsonLdNode => typeof value === 'object' && value !== null;
export const normalizeMetadataText = (value: unknown): string =>
  typeof value === 'string' ? collapseWhitespace(stripInvisibleCharacters(decodeHTML(value.slice(0, 500)))) : '';

export const findCreativeWork = ({ jsonLdNodes }: DeclaredMetadata): JsonLdNode | undefined =>
  jsonLdNodes.find((jsonLdNode) => CREATIVE_WORK_TYPE.test(getJsonLdType(jsonLdNode))) ??
  jsonLdNodes.find((jsonLdNode) => /Page/.test(getJsonLdType(jsonLdNode)));

function parseJsonLd(json: string): JsonLdNode[] {
  try {
    const rootNodes = [JSON.parse(json.replace(/[\n\r\t]/g, ' '))].flat().filter(isJsonLdNode);
    return rootNodes
      .flatMap((jsonLdNode) => [jsonLdNode, jsonLdNode['@graph'], jsonLdNode.mainEntity].flat())
      .filter(isJsonLdNode);
  } catch {
    // Invalid JSON-LD is common, and the markup may provide the same metadata.
    return [];
  }
}

export function readDeclaredMetadata({ headElements }: HtmlDocument): DeclaredMetadata {
  const declared: DeclaredMetadata = { title: '', meta: new Map(), jsonLdNodes: [] };
  for (const node of headElements) {
    if (node.name === 'title') declared.title ||= normalizeMetadataText(node.text);
    else if (node.name === 'script' && node.text && node.getAttribute('type') === 'application/ld+json')
      declared.jsonLdNodes = declared.jsonLdNodes.concat(parseJsonLd(node.text).slice(0, 50)).slice(0, 200);
    else if (node.name === 'meta') {
      const key = (
        node.getAttribute('property') ??
        node.getAttribute('name') ??
        node.getAttribute('itemprop') ??
        node.getAttribute('http-equiv')
      )?.toLowerCase();
      const content = key && node.getAttribute('content');
      if (!content) continue;
      const previousContent = declared.meta.get(key);
      if (!previousContent) declared.meta.set(key, content);
      else if (key === 'citation_author' && previousContent.length < 300)
        declared.meta.set(key, `${previousContent}; ${content}`);
    }
  }
  return declared;
}

/** Returns `YYYY-MM-DD`, or '' for an invalid or ambiguous date such as 01/02/2024. */
export function parseUnambiguousDate(value: unknown): string {
  const text = normalizeMetadataText(value).toLowerCase();
  if (!text) return '';
  const numericMatch = /\b(\d{4})[-/](\d\d?)[-/](\d\d?)(?!\d)/.exec(text) ?? /^(\d{4})(\d\d)(\d\d)(?:t|$)/.exec(text);
  const monthNameMatch =
    /\b(?:(\d\d?)(?:st|nd|rd|th|\.)? ([a-z]{3})[a-z]*\.?|([a-z]{3})[a-z]*\.? (\d\d?)(?:st|nd|rd|th)?),? (\d{4})\b/.exec(
      text,
    );
  const [year = 0, month = 0, day = 0] = numericMatch
    ? numericMatch.slice(1).map(Number)
    : monthNameMatch
      ? [
          Number(monthNameMatch[5]),
          MONTH_ABBREVIATIONS.indexOf(monthNameMatch[2] ?? monthNameMatch[3] ?? '') + 1,
          Number(monthNameMatch[1] ?? monthNameMatch[4]),
        ]
      : [];
  const date = new Date(Date.UTC(year, month - 1, day));
  return year > 1000 && date.getUTCMonth() === month - 1 ? date.toISOString().slice(0, 10) : '';
}

function parseAuthorName(value: unknown): string {
  const name = normalizeMetadataText(value).replace(/^(?:(?:written|posted|reviewed) by|by|von|par|author)\b:? ?/i, '');
  return /^(?:https?:|@|\W*$)/.test(name) && name < '\x80' ? '' : name;
}

function formatJsonLdAuthors(creativeWork: JsonLdNode | undefined, jsonLdNodes: JsonLdNode[]): string {
  if (!creativeWork?.author) return '';
  const names = [creativeWork.author]
    .flat()
    .slice(0, 20)
    .map((author) => {
      if (!isJsonLdNode(author)) return parseAuthorName(author);
      return parseAuthorName(
        author.name ??
          jsonLdNodes.find((jsonLdNode) => jsonLdNode.name && jsonLdNode['@id'] && jsonLdNode['@id'] === author['@id'])
            ?.name,
      );
    });
  return [...new Set(names)].filter(Boolean).join(', ');
}

function listMetadataElements(body: DomNode): DomNode[] {
  const elements: DomNode[] = [];
  for (let node = body.firstChild; node; node = getNextNode(node, body))
    if (node.hints & (HINT_BYLINE | HINT_DATE) || node.flags & HAS_ITEMPROP || node.name === 'time')
      elements.push(node);
  return elements;
}

/** Finds the first byline and publication date in the visible markup. */
function findVisibleMetadata(
  body: DomNode,
  needsAuthor: boolean,
  needsDate: boolean,
): { author: string; date: string } {
  const metadata = { author: '', date: '' };
  // A date or name far from the title belongs to a banner, a teaser or a comment.
  const titleBlockIndex = findDescendant(body, (node) => node.name === 'h1')?.blockStart;
  const isFarFromTitle = ({ blockStart }: DomNode): boolean =>
    titleBlockIndex === undefined
      ? body.blockEnd > 40
      : blockStart < titleBlockIndex - 4 || blockStart > titleBlockIndex + 20;
  const isUnrelated = (node: DomNode): unknown =>
    (isFarFromTitle(node) &&
      node.getAttribute('itemprop') !== 'datePublished' &&
      !/\bpublished\b/.test(node.className)) ||
    findClosest(
      node,
      (ancestor) =>
        (ancestor.hints & HINT_COMMENT && ancestor !== body && ancestor.name !== 'article') ||
        ancestor.name === 'aside' ||
        ancestor.name === 'nav',
      12,
    );
  for (const node of needsAuthor || needsDate ? listMetadataElements(body) : []) {
    const property = node.flags & HAS_ITEMPROP ? node.getAttribute('itemprop') : '';
    if (needsAuthor && !metadata.author && (node.hints & HINT_BYLINE || property === 'author') && !isUnrelated(node)) {
      const name = parseAuthorName(getTextContent(node, 60));
      if (name.length < 50 && !/\d{2}|[|:]|^about/i.test(name) && name.split(' ').length < 6) metadata.author = name;
    }
    if (
      needsDate &&
      !metadata.date &&
      (node.name === 'time' || node.hints & HINT_DATE || property === 'datePublished') &&
      !isUnrelated(node)
    ) {
      const text = getTextContent(node, 60);
      const isModificationDate =
        /updat|modif|edited/i.test(`${node.className} ${property} ${text} ${node.previous?.text.slice(-30)}`) &&
        !/publish/i.test(node.className + text);
      if (!isModificationDate && text.length < 60)
        metadata.date = parseUnambiguousDate(node.getAttribute('datetime') ?? node.getAttribute('content') ?? text);
    }
  }
  return metadata;
}

export function extractHtmlMetadata({ root, body }: HtmlDocument, declared: DeclaredMetadata): HtmlMetadata {
  const { meta, jsonLdNodes } = declared;
  const readFirstMetaTag = (parseValue: (value: unknown) => string, keys: string): string =>
    keys.split(' ').reduce((value, key) => value || (meta.has(key) ? parseValue(meta.get(key)) : ''), '');
  const creativeWork = findCreativeWork(declared);
  const author =
    formatJsonLdAuthors(creativeWork, jsonLdNodes) ||
    readFirstMetaTag(
      parseAuthorName,
      'citation_author author article:author dc.creator dcterms.creator parsely-author',
    );
  const published =
    parseUnambiguousDate(creativeWork?.datePublished ?? creativeWork?.dateCreated) ||
    readFirstMetaTag(
      parseUnambiguousDate,
      'article:published_time citation_publication_date citation_date datepublished dc.date.issued dcterms.issued dc.date date pubdate publish-date parsely-pub-date',
    );
  const visibleMetadata = findVisibleMetadata(body, !author, !published);
  const language =
    normalizeMetadataText(root.getAttribute('lang') ?? root.getAttribute('xml:lang')) ||
    readFirstMetaTag(normalizeMetadataText, 'content-language dc.language og:locale') ||
    normalizeMetadataText(creativeWork?.inLanguage);
  return {
    author: author || visibleMetadata.author || null,
    published: published || visibleMetadata.date || null,
    language: /^[a-z]{2,3}(?:[-_][a-z\d]{2,8})*(?=$|,)/i.exec(language)?.[0].replaceAll('_', '-') ?? null,
  };
}
