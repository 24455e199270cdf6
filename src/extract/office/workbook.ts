import type { Element } from 'domhandler';
import { formatSheet } from '../data/format-sheet.ts';
import { LinkResolver } from '../html/markdown/link-resolver.ts';
import { findChild, getAttribute, getText, listChildren, listDescendants, parseXmlRoot } from '../xml.ts';
import type { PackageParts } from './read-parts.ts';

const HYPERLINK_TAG = /<(?:\w+:)?hyperlink\s[^<>]*>/g;
const CELL = /<((?:\w+:)?c)\s(?=[^<>]*\br="(\w+)")[^<>]*(?<!\/)>.*?(?:<\/\1>|$)/gs;

export const listSheets = (parts: PackageParts): Element[] =>
  listChildren(findChild(parts.parseFirst('workbook'), 'sheets'), 'sheet');
export const isVisibleSheet = (sheet: Element): boolean => !/hidden/i.test(getAttribute(sheet, 'state') ?? '');

/** Gives each table in anydoc's markdown its header row, which anydoc leaves empty unless the sheet declares one. */
export function rewriteTables(markdown: string): string {
  const splitCells = (row: string): string[] =>
    row
      .slice(2, -2)
      .split(' | ')
      .map((cell) => cell.replaceAll('\\|', '|'));
  const rewriteBlock = (block: string): string =>
    block.startsWith('|') ? formatSheet(block.trimEnd().split('\n').toSpliced(1, 1).map(splitCells)) : block;
  return markdown.split('\n\n').map(rewriteBlock).join('\n\n');
}

/** Returns the link target and the note of each cell that has one, by cell reference. */
function readAnnotations(parts: PackageParts, sheetPath: string, xml: string): Map<string | undefined, string[]> {
  const annotations = new Map<string | undefined, string[]>();
  const addAnnotation = (element: Element | undefined, text: string): void => {
    if (text) annotations.getOrInsert(getAttribute(element, 'ref')?.split(':')[0], []).push(text);
  };
  const targets = parts.readRelationships(sheetPath);
  const linkResolver = new LinkResolver(undefined, undefined);
  for (const link of (xml.match(HYPERLINK_TAG) ?? []).map(parseXmlRoot)) {
    const [target, location] = [targets.get(getAttribute(link, 'id')), getAttribute(link, 'location')];
    addAnnotation(link, linkResolver.resolveUrl(target && `${target}${location ? `#${location}` : ''}`));
  }
  for (const path of new Set(targets.values()).intersection(new Set(parts.listPaths('comments'))))
    for (const comment of listDescendants(parseXmlRoot(parts.readText(path)), 'comment'))
      addAnnotation(comment, getText(comment));
  return annotations;
}

const splitWords = (text: string): Set<string> => new Set(text.match(/[\p{L}\p{N}]+/gu));

/**
 * Lists the links and notes of cells, which anydoc omits, each with the cell's text.
 * @param markdown The visible cells. A cell whose text is not in it is hidden, and is skipped.
 */
export function formatAnnotations(parts: PackageParts, sheets: Element[], markdown: string): string {
  const sheetPaths = parts.readRelationships(parts.listPaths('workbook')[0] ?? '');
  let sharedStrings: Element[] | undefined;
  let visibleWords: Set<string> | undefined;
  const lines = sheets.flatMap((sheet) => {
    const path = sheetPaths.get(getAttribute(sheet, 'id')) ?? '';
    // A link or a note needs a relationship.
    if (parts.readRelationships(path).size === 0) return [];
    const xml = parts.readText(path);
    const annotations = readAnnotations(parts, path, xml);
    if (annotations.size === 0) return [];
    visibleWords ??= splitWords(markdown);
    const labels = new Map<string | undefined, string>();
    for (const [cellXml, , reference] of xml.matchAll(CELL)) {
      const cell = annotations.has(reference) ? parseXmlRoot(cellXml) : undefined;
      const isShared = getAttribute(cell, 't') === 's';
      if (isShared) sharedStrings ??= listChildren(parts.parseFirst('sst'));
      const text = getText(isShared ? sharedStrings?.[Number(getText(findChild(cell, 'v')))] : findChild(cell, 'is'));
      if (text && !visibleWords.isSupersetOf(splitWords(text))) annotations.delete(reference);
      else if (text) labels.set(reference, ` (${text})`);
    }
    return [...annotations].map(([reference, texts]) =>
      `- ${getAttribute(sheet, 'name')}!${reference}${labels.get(reference) ?? ''}: ${texts.join(' ')}`.replace(
        /\s+/g,
        ' ',
      ),
    );
  });
  return lines.length > 0 ? `## Links and notes\n\n${lines.join('\n')}` : '';
}
