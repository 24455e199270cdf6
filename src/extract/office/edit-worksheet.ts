import type { Element } from 'domhandler';
import { isLowContrast, parseColor, UNKNOWN_COLOR, WHITE } from '../html/normalize/css/css-color.ts';
import { findChild, getAttribute, listChildren } from '../xml.ts';
import { MAX_UNREADABLE_POINTS } from './part-editor.ts';

const CELL = /<((?:\w+:)?c)(?=[^<>]*\ss="(\d+)")(\s[^<>]*)(?<!\/)>.*?(?:<\/\1>|$)/gs;

/** Theme color 0 is the sheet's background. Other theme colors are not resolved. */
function getColor(color: Element | undefined): number {
  if (getAttribute(color, 'theme') === '0' && !Number(getAttribute(color, 'tint'))) return WHITE;
  return parseColor(`#${getAttribute(color, 'rgb')?.slice(-6).toLowerCase()}`);
}

/** Returns the indexes of the cell formats whose text is too small to read, or has the color of its fill. */
export function findUnreadableFormats(styleSheet: Element | undefined): Set<number> {
  const listItems = (name: string): Element[] => listChildren(findChild(styleSheet, name));
  const [fonts, fills] = [listItems('fonts'), listItems('fills')];
  const isUnreadable = (format: Element): boolean => {
    const font = fonts[Number(getAttribute(format, 'fontId') ?? 0)];
    const pattern = findChild(fills[Number(getAttribute(format, 'fillId') ?? 0)], 'patternFill');
    const patternType = pattern && (getAttribute(pattern, 'patternType') ?? 'none');
    const fillColor = patternType === 'solid' ? getColor(findChild(pattern, 'fgColor')) : UNKNOWN_COLOR;
    if (Number(getAttribute(findChild(font, 'sz'), 'val')) <= MAX_UNREADABLE_POINTS) return true;
    return isLowContrast(getColor(findChild(font, 'color')), patternType === 'none' ? WHITE : fillColor);
  };
  return new Set(listItems('cellXfs').flatMap((format, index) => (isUnreadable(format) ? index : [])));
}

/** Empties the cells with one of `formats`. A worksheet can be too large for a DOM, so a pattern finds them. */
export function removeUnreadableCells(xml: string, formats: Set<number>): string {
  // A table style, a conditional format or a picture can put another color behind a cell.
  if (/<(?:\w+:)?(?:tablePart|conditionalFormatting|picture)\s/.test(xml)) return xml;
  return xml.replace(CELL, (cell, name: string, index: string, attributes: string) =>
    formats.has(Number(index)) ? `<${name}${attributes.replace(/\bt="\w+"/, '')}/>` : cell,
  );
}
