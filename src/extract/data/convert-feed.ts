import type { Element } from 'domhandler';
import { getInnerHTML } from 'domutils';
import { decodeHTML, escapeUTF8 } from 'entities';
import type { Notice } from '../../core/notice.ts';
import type { Result } from '../../core/result.ts';
import { parseDate } from '../../text/parse-date.ts';
import { demoteHeadings } from '../../text/sections.ts';
import { toSingleLine } from '../../text/truncate.ts';
import { createExtracted, joinBlocks } from '../create-extracted.ts';
import { extract } from '../extract.ts';
import { LinkResolver, parseOptionalUrl } from '../html/markdown/link-resolver.ts';
import type { ConvertOptions, Extracted } from '../types.ts';
import {
  findChild,
  getAttribute,
  getLocalName,
  getText,
  listAncestors,
  listChildren,
  listDescendants,
  parseXmlRoot,
} from '../xml.ts';

const TRUNCATION_NOTICE: Notice = {
  kind: 'failed',
  message: 'The XML document is truncated, so later entries are missing.',
};

/** The parser closes open elements at the end of the input, without an error. */
const listTruncationNotices = (xml: string, root: Element | undefined): Notice[] =>
  xml.includes(`</${root?.name}`) || root?.children.length === 0 ? [] : [TRUNCATION_NOTICE];

/** Returns the first non-empty child with one of `localNames`. Unprefixed names precede extensions, like `media:title`. */
function findField(parent: Element | undefined, ...localNames: string[]): Element | undefined {
  return localNames
    .flatMap((name) => listChildren(parent, name).sort((left, right) => left.name.length - right.name.length))
    .find((element) => element.name !== 'media:content' && getText(element));
}

/** Atom declares the type of each text. In RSS a description is HTML, and a title is plain text. */
function convertText(element: Element | undefined, defaultType: 'text' | 'html', url?: string): string {
  if (!element) return '';
  const type = getAttribute(element, 'type') ?? defaultType;
  const text = getText(element);
  let html = /html/.test(type) ? text : escapeUTF8(decodeHTML(text)).replace(/\n\s*\n/g, '<p>');
  if (listChildren(element).length > 0) html = getInnerHTML(element, { xmlMode: false }).replace(/(<\/?)\w+:/g, '$1');
  return extract(`<body>${html}`, { view: 'whole', ...(url && { url: url.replace(/#.*/s, '') }) }).markdown.trim();
}

function resolveLink(element: Element | undefined, href: string | undefined, feedUrl: string | undefined): string {
  const baseUrl = (element ? [element, ...listAncestors(element)] : []).reduceRight(
    (base, { attribs }) => parseOptionalUrl(attribs['xml:base'], base) ?? base,
    parseOptionalUrl(feedUrl),
  );
  return new LinkResolver(baseUrl, undefined).resolveUrl(href);
}

function findLinks(parent: Element | undefined, relation: string, feedUrl: string | undefined): string[] {
  return listChildren(parent, 'link')
    .filter((link) => (getAttribute(link, 'rel') ?? 'alternate') === relation)
    .map((link) => resolveLink(link, getAttribute(link, 'href') ?? getText(link), feedUrl))
    .filter(Boolean);
}

function formatEntry(entry: Element, feedUrl: string | undefined): string {
  const id = findField(entry, 'guid', 'id');
  const permalink = getAttribute(id, 'isPermaLink') !== 'false' && /^https?:/.test(getText(id)) ? getText(id) : '';
  const link = findLinks(entry, 'alternate', feedUrl)[0] ?? resolveLink(entry, permalink, feedUrl);
  const date = getText(findField(entry, 'published', 'pubDate', 'date', 'issued', 'updated', 'modified'));
  const author = findField(entry, 'creator', 'author');
  const enclosures = listChildren(entry, 'enclosure').map((each) =>
    resolveLink(each, getAttribute(each, 'url'), feedUrl),
  );
  const fields = Object.entries({
    URL: link,
    Date: parseDate(date) ?? date,
    Author: getText(findChild(author, 'name') ?? author),
    Categories: listChildren(entry, 'category')
      .map((each) => getAttribute(each, 'term') ?? getText(each))
      .join(', '),
    Attachment: [...enclosures, ...findLinks(entry, 'enclosure', feedUrl)].join(' '),
  });
  const body =
    findField(entry, 'encoded', 'content', 'description', 'summary') ?? findChild(entry, 'group', 'description');
  const bodyType = getLocalName(entry) === 'entry' ? 'text' : 'html';
  return joinBlocks([
    `## ${toSingleLine(convertText(findField(entry, 'title'), 'text')) || 'Untitled entry'}`,
    fields.flatMap(([name, value]) => (value ? `- ${name}: ${toSingleLine(value)}` : [])).join('\n'),
    demoteHeadings(2, convertText(body, bodyType, link || feedUrl)),
  ]);
}

/** Converts RSS 0.9 to 2.0 or Atom to a section for each entry. */
export function convertFeed(xml: string, { url }: ConvertOptions): Result<Extracted> {
  const root = parseXmlRoot(xml);
  const channel = findChild(root, 'channel') ?? root;
  // RSS 1.0 has its items next to the channel.
  const entries = [...new Set([channel, root])].flatMap((parent) => [
    ...listChildren(parent, 'item'),
    ...listChildren(parent, 'entry'),
  ]);
  const title = toSingleLine(convertText(findField(channel, 'title'), 'text'));
  const notices = listTruncationNotices(xml, root);
  const urls = findLinks(channel, 'next', url);
  if (urls.length > 0) notices.push({ kind: 'omitted', message: 'The feed continues at the URL below.', urls });
  const markdown = joinBlocks([
    `# ${title || 'Feed'}`,
    convertText(findField(channel, 'description', 'subtitle'), 'html', url),
    findLinks(channel, 'alternate', url)[0],
    entries.length === 0 && 'The feed has no entries.',
    ...entries.map((entry) => formatEntry(entry, url)),
  ]);
  return createExtracted(markdown, { title: title || null, notices });
}

/** Converts a sitemap or a sitemap index to a list of URLs. */
export function convertSitemap(xml: string): Result<Extracted> {
  const root = parseXmlRoot(xml);
  const entries = listChildren(root).filter((entry) => findField(entry, 'loc'));
  const lines = entries.map((entry) => {
    const date = getText(findField(entry, 'lastmod'));
    const details = [getText(listDescendants(entry, 'title')[0]), parseDate(date) ?? date].filter(Boolean).join(', ');
    return toSingleLine(`- ${getText(findField(entry, 'loc'))} ${details && `(${details})`}`);
  });
  const title = root && getLocalName(root) === 'sitemapindex' ? 'Sitemap index' : 'Sitemap';
  const markdown = joinBlocks([
    `# ${title}`,
    `${lines.length} ${lines.length === 1 ? 'URL' : 'URLs'}.`,
    lines.join('\n'),
  ]);
  return createExtracted(markdown, { title, notices: listTruncationNotices(xml, root) });
}
