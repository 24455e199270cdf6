import { CAPTION, DOT_LEADER, findMainRotation, isPseudocodeLine, type TextLine } from './lines.ts';

/** The first line of a possible heading, and its line count. */
export type Candidate = [line: TextLine, lineCount: number];

/** The font size and color of most of the text. */
export interface BodyStyle {
  fontSize: number;
  color: string | undefined;
}

export const MAX_HEADING_LINES = 3;
export const SECTION_NUMBER = /^(?:\d{1,2}|[A-Z](?=\.))((?:\.\d{1,2})*)\.? \p{Lu}/u;
const MAX_HEADING_CHARS = 200;
const PERSON_NAME = String.raw`\p{Lu}[\p{L}.'-]*(?: \p{Lu}[\p{L}.'-]*){1,3}[ *∗†‡\d]*`;
const AUTHOR_LIST = new RegExp(`^(?:${PERSON_NAME},[ ,*∗†‡\\d]*){2}(?:and )?${PERSON_NAME}`, 'u');
const LIST_ITEM = /^[•◦▪■●○‣∙\uf0b7\uf0a7–-]/;

export const roundFontSize = ({ fontSize }: TextLine): number => Math.round(fontSize * 2) / 2;
export const isUppercase = (text: string): boolean => /^[\p{Lu}\d .,:&?'’()/-]{4,}$/u.test(text);
const isNumbered = (text: string): boolean => SECTION_NUMBER.test(text) || /^[IVX]+\. /.test(text);
const isLargeType = ({ fontSize, isBold }: TextLine, body: BodyStyle): boolean =>
  fontSize > (isBold ? 1.08 : 1.25) * body.fontSize;
const isAligned = (a: TextLine, b: TextLine): boolean =>
  Math.min(Math.abs(a.x - b.x), Math.abs(a.right - b.right), Math.abs(a.x + a.right - b.x - b.right) / 2) < a.fontSize;

/** Returns the color of a line that has only one, and is not a link. */
function getUniformColor({ runs }: TextLine): string | undefined {
  const color = runs[0]?.color;
  return runs.every((run) => run.color === color && !run.url) ? color : undefined;
}

/** Gray text is de-emphasized, so only a hue sets a heading off. */
function hasAccentColor(line: TextLine, body: BodyStyle): boolean {
  const color = getUniformColor(line);
  if (!color || color === body.color) return false;
  const channels = Uint8Array.fromHex(color.slice(1));
  return Math.max(...channels) - Math.min(...channels) > 40;
}

function hasHeadingText(group: TextLine[], text: string): boolean {
  const last = group.at(-1) as TextLine;
  const isMostlyLetters = (text.match(/\p{L}/gu)?.length ?? 0) >= Math.max(2, 0.4 * text.length);
  // An entry in a table of contents ends in a right-aligned page number.
  const hasPageNumber = last.cells.length > 1 && /\d$/.test(text);
  return (
    isMostlyLetters &&
    !hasPageNumber &&
    text.length < MAX_HEADING_CHARS &&
    group.every((line) => line.cells.length <= 2 && !line.table) &&
    !/@|[,;]$|\p{L}-$/u.test(text) &&
    ![DOT_LEADER, CAPTION, AUTHOR_LIST, LIST_ITEM].some((pattern) => pattern.test(text))
  );
}

/** Whether lines in about the body font size are a heading because of their weight, color, number or case. */
function isBodySizeHeading(group: TextLine[], text: string, next: TextLine | undefined, body: BodyStyle): boolean {
  const [first, last] = [group[0] as TextLine, group.at(-1) as TextLine];
  // A paragraph may start with bold words, or with a bold line that runs on.
  const isBold =
    first.isBold && !last.runs.some((run) => !run.isBold && !run.isMonospace && /\p{L}{2}/u.test(run.text));
  const isAccented = hasAccentColor(first, body);
  const isLarger = first.fontSize > 1.08 * body.fontSize && !isLargeType(first, body);
  const isItalic = first.runs.every((run) => run.isItalic);
  if (
    isPseudocodeLine(first) ||
    (next && /^\p{Ll}/u.test(next.text) && !isNumbered(text) && !isUppercase(text) && /[.:] |\.$/.test(text))
  )
    return false;
  const isSentence = text.endsWith('.') && text.split(' ').length > 6;
  const signalCount = [isBold, isAccented, isLarger, isNumbered(text), isUppercase(text)].filter(Boolean).length;
  if (signalCount >= 2 && !isSentence && (isBold || isAccented || (isUppercase(text) && !text.endsWith('.'))))
    return true;
  const isBeforeBody =
    next !== undefined &&
    next.y > last.y &&
    ((next.table !== undefined && first.fontSize >= body.fontSize) ||
      (!next.isBold && (next.text.length > 30 || LIST_ITEM.test(next.text))));
  if (!isBeforeBody || isSentence || text.length > 80) return false;
  if (isBold) return first.cells.length === 1 && /^(\d[\d.]*\W+)?[\p{Lu}\p{Lo}]/u.test(text);
  if (/[.:]$/.test(text) || group.length > 1) return false;
  if (isAccented) return /^\p{Lu}/u.test(text) && !hasAccentColor(next, body) && !next.table;
  if (isLarger)
    return /^\p{Lu}/u.test(text) && next.fontSize < 0.93 * first.fontSize && !next.table && !next.text.includes('@');
  return (isItalic && isNumbered(text)) || (text.length < 60 && /^\d\d?\.\d[\d.]* \p{Lu}/u.test(text));
}

/** Finds short groups of lines whose font distinguishes them from the body text. */
export function findStyledCandidates(lines: TextLine[], body: BodyStyle): Candidate[] {
  const candidates: Candidate[] = [];
  const mainRotation = findMainRotation(lines);
  for (let start = 0, end = 1; start < lines.length; start = end++) {
    const first = lines[start] as TextLine;
    const { fontSize, isBold } = first;
    const isLarge = isLargeType(first, body);
    const isSameGroup = (line: TextLine | undefined, previous: TextLine): boolean =>
      line !== undefined &&
      !line.table &&
      roundFontSize(line) === roundFontSize(first) &&
      line.isBold === isBold &&
      line.y > previous.y &&
      line.y - previous.y < (isLarge ? 1.6 : 1.4) * fontSize &&
      !(isBold && SECTION_NUMBER.test(line.text)) &&
      (isLarge || (line.runs[0]?.color === first.runs[0]?.color && (isAligned(first, line) || isNumbered(first.text))));
    while (!first.table && isSameGroup(lines[end], lines[end - 1] as TextLine)) end++;
    if (end - start > MAX_HEADING_LINES + (fontSize > 1.8 * body.fontSize ? 1 : 0) || first.rotation !== mainRotation)
      continue;
    if (fontSize < 0.88 * body.fontSize) continue;
    const group = lines.slice(start, end);
    const text = group.map((line) => line.text).join(' ');
    if (/^\p{Ll}/u.test(text) && !isBold) continue;
    const gap = first.y - (lines[start - 1]?.y ?? -Infinity);
    const isSeparated = (gap < 0 || gap > 1.4 * fontSize) && first.monospaceRatio < 0.5;
    // This excludes the title of a chart, which is followed by short labels.
    const isSectionStart =
      start < 2 ||
      isNumbered(text) ||
      fontSize > 2 * body.fontSize ||
      lines.slice(end, end + 4).some((line) => line.text.length > 30 || line.monospaceRatio > 0.5 || line.table);
    // A pull quote or a lead paragraph is large too.
    const isQuote = /[.”"]$/.test(text) && (text.length > 70 || /^[“"]/.test(text));
    const isProminent =
      (isLarge && isSectionStart && !isQuote) || (isSeparated && isBodySizeHeading(group, text, lines[end], body));
    if (isProminent && hasHeadingText(group, text)) candidates.push([first, end - start]);
  }
  // A label just above a larger title, such as the name of a series, does not start a section.
  return candidates.filter(([line, lineCount], index) => {
    const [title] = candidates[index + 1] ?? [];
    const isAboveTitle =
      title && lines[lines.indexOf(line) + lineCount] === title && title.fontSize > 1.3 * line.fontSize;
    return !isAboveTitle || /\d|\b[IVX]+\b|^(chapter|part|appendix)/i.test(line.text);
  });
}
