import { posix } from 'node:path';
import { unescape as percentDecode } from 'node:querystring';
import { createFailure, type Result } from '../../core/result.ts';
import { parseDate } from '../../text/parse-date.ts';
import { decodeText } from '../charset.ts';
import { createExtracted, joinBlocks } from '../create-extracted.ts';
import { extract } from '../extract.ts';
import type { Extracted } from '../types.ts';
import { findChild, getAttribute, getText, listChildren, listDescendants } from '../xml.ts';
import { DAMAGED, ENCRYPTED, parsePart, readParts } from './read-parts.ts';

const VOID_ELEMENT = /^(?:area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr)$/i;
const MAX_STYLESHEETS = 20;

const resolvePath = (basePath: string, href = ''): string =>
  posix.join(posix.dirname(basePath), percentDecode(href.replace(/#.*/s, '')));

/** Makes an XHTML chapter a self-contained HTML page, whose style sheets then decide what is hidden. */
function inlineChapter(path: string, files: Map<string, Uint8Array>): string {
  let stylesheetCount = 0;
  return (
    decodeText(files.get(path) ?? new Uint8Array())
      .replace(/<([\w:]+)(\s[^<>]*)?\/>/g, (tag, name: string, attributes = '') =>
        VOID_ELEMENT.test(name) ? tag : `<${name}${attributes}></${name}>`,
      )
      .replace(/<link\s[^<>]*>/g, (tag) => {
        const href = /\brel=["']stylesheet/.test(tag) && /\bhref=["']([^"']*)/.exec(tag)?.[1];
        const css = href && ++stylesheetCount <= MAX_STYLESHEETS && files.get(resolvePath(path, href));
        return css ? `<style>${decodeText(css).replaceAll('</', '')}</style>` : '';
      })
      // Nothing outside the book can follow a link to one of its files. A footnote's link stays within its chapter.
      .replace(/(<a\s[^<>]*?)\bhref=(["'])(?!#|[a-z]+:)[^<>]*?\2/gi, '$1')
      .replace(/<img\s(?![^<>]*\bsrc=["']https?:)[^<>]*>/g, (tag) => {
        const alt = /\balt=(["'])(.+?)\1/.exec(tag)?.[2];
        return alt && !/^["']/.test(alt)
          ? `${tag.replace('<img', '<span').replace(/\/?>$/, '>')}[Image: ${alt}]</span>`
          : '';
      })
  );
}

/** Returns the title of each chapter by its path, from the EPUB 3 navigation document or the EPUB 2 NCX file. */
function readChapterTitles(path: string, files: Map<string, Uint8Array>): Map<string, string> {
  const entries = listDescendants(parsePart(files.get(path)), 'a', 'navPoint').map((entry): [string, string] => [
    resolvePath(path, getAttribute(entry, 'href') ?? getAttribute(findChild(entry, 'content'), 'src')),
    getText(findChild(entry, 'navLabel') ?? entry),
  ]);
  return new Map(entries.reverse());
}

/** Converts the chapters of an EPUB 2 or 3 book in reading order. */
export async function convertEpub(bytes: Uint8Array): Promise<Result<Extracted>> {
  const contents = await readParts(bytes);
  if (!contents.ok) return contents;
  const { files } = contents.value;
  const container = parsePart(files.get('META-INF/container.xml'));
  const packagePath = getAttribute(findChild(container, 'rootfiles', 'rootfile'), 'full-path') ?? '';
  const book = parsePart(files.get(packagePath));
  const items = listChildren(findChild(book, 'manifest'), 'item');
  const pathsById = new Map(
    items.map((item) => [getAttribute(item, 'id'), resolvePath(packagePath, getAttribute(item, 'href'))]),
  );
  const spine = findChild(book, 'spine');
  const spinePaths = listChildren(spine, 'itemref').map((item) => pathsById.get(getAttribute(item, 'idref')) ?? '');
  const chapterPaths = [...new Set(spinePaths)].filter((path) => files.has(path));
  if (chapterPaths.length === 0) return DAMAGED;
  // Many books without DRM encrypt their fonts.
  const encryptedFiles = listDescendants(parsePart(files.get('META-INF/encryption.xml')), 'CipherReference');
  if (encryptedFiles.some((file) => chapterPaths.includes(resolvePath('', getAttribute(file, 'URI')))))
    return ENCRYPTED;

  const navigation = items.find((item) => /\bnav\b/.test(getAttribute(item, 'properties') ?? ''));
  const titles = readChapterTitles(
    pathsById.get(getAttribute(navigation, 'id') ?? getAttribute(spine, 'toc')) ?? '',
    files,
  );
  const chapters = chapterPaths.map((path, index) => {
    const { markdown, title } = extract(inlineChapter(path, files), { view: 'whole' });
    if (!markdown.trim() || /^#{1,6} /m.test(markdown.slice(0, 500))) return markdown.trim();
    return `# ${(titles.get(path) || title || `Part ${index + 1}`).replace(/\s+/g, ' ')}\n\n${markdown.trim()}`;
  });
  const markdown = joinBlocks(chapters);
  if (!markdown) return createFailure('no_text', 'The book has no text.');
  const getMetadata = (name: string): string | null => getText(findChild(book, 'metadata', name)) || null;
  const hasMissingChapters = spinePaths.some((path) => !files.has(path) && !path.endsWith('.svg'));
  return createExtracted(markdown, {
    title: getMetadata('title'),
    author: getMetadata('creator'),
    published: parseDate(getMetadata('date')),
    language: getMetadata('language'),
    notices: hasMissingChapters
      ? [{ kind: 'omitted', message: 'The book lacks the files of some of its chapters.' }]
      : [],
  });
}
