/** A line of a changelog in Markdown, reStructuredText or plain text. */
export interface ChangelogLine {
  /** For a heading, the title without its markers. */
  text: string;
  /** 1 to 6 for a heading, otherwise 0. */
  level: number;
  isCode: boolean;
}

/** A longer "code block" is a stray fence, or a whole plain-text changelog in a `<pre>` element. */
const MAX_CODE_BLOCK_LINES = 200;
const FENCE = /^[ \t]*(`{3,})[^`]*$/;
const ADORNMENT = /^ {0,3}([=\-~^"'+*#`_])\1{2,}$/;

export const LIST_ITEM = /^[ \t]*(?:[-*+•]|o(?= \S)|\d{1,3}[.)])[ \t]+/;

export const getIndentation = (text: string): number => text.length - text.trimStart().length;

/** Removes the indentation that all lines share, which Markdown would take for a code block. */
export function dedentLines(lines: ChangelogLine[]): ChangelogLine[] {
  const isIndentable = ({ text, level }: ChangelogLine): boolean => text !== '' && !level;
  const width = lines
    .filter(isIndentable)
    .reduce((minimum, { text }) => Math.min(minimum, getIndentation(text)), Infinity);
  return lines.map((line) => (isIndentable(line) ? { ...line, text: line.text.slice(width) } : line));
}

/** Returns the index of the line that closes the fence at `start`, or -1 if no code block starts there. */
function findClosingFence(lines: string[], start: number): number {
  const fence = FENCE.exec(lines[start] ?? '')?.[1];
  if (!fence) return -1;
  const offset = lines
    .slice(start + 1, start + MAX_CODE_BLOCK_LINES)
    .findIndex((line) => line.trim().startsWith(fence));
  return offset < 0 || /[^`\s]/.test(lines[start + 1 + offset] ?? '') ? -1 : start + 1 + offset;
}

/** Recognizes `#` headings and underlined titles, whose underline and overline it drops. */
export function parseChangelogLines(text: string, { ignoreFences = false } = {}): ChangelogLine[] {
  const sourceLines = text.split(/\r\n?|\n/).map((line) => line.trimEnd());
  const underlineCharacters = ['=', '-'];
  const lines: ChangelogLine[] = [];
  for (let index = 0; index < sourceLines.length; index++) {
    const line = sourceLines[index] ?? '';
    const closingIndex = ignoreFences ? -1 : findClosingFence(sourceLines, index);
    if (closingIndex >= 0) {
      for (const code of sourceLines.slice(index, closingIndex + 1)) lines.push({ text: code, level: 0, isCode: true });
      index = closingIndex;
      continue;
    }
    if (FENCE.test(line) && !ADORNMENT.test(line.slice(1))) continue;
    // Without a space, `#123 fixed` is an issue number, but `##1.2.0` is a heading.
    const [, marker, title] = /^ {0,3}(#{1,6}|={1,6})(?:[ \t]+|(?=v?\d+\.\d))(\S.*)/.exec(line) ?? [];
    if (marker && title) {
      lines.push({ text: title.replace(/ [#=]{1,6}$/, ''), level: marker.length, isCode: false });
      continue;
    }
    const underline = ADORNMENT.exec(sourceLines[index + 1] ?? '')?.[1];
    const hasOverline = underline !== undefined && lines.at(-1)?.text === sourceLines[index + 1];
    const isAfterBreak = hasOverline || !lines.at(-1)?.text || /^(?:v|version |release )?\d+\.\d/i.test(line);
    if (underline && isAfterBreak && /\w/.test(line) && !LIST_ITEM.test(line)) {
      if (hasOverline) lines.pop();
      if (!underlineCharacters.includes(underline)) underlineCharacters.push(underline);
      lines.push({ text: line.trim(), level: Math.min(6, underlineCharacters.indexOf(underline) + 1), isCode: false });
      index++;
    } else lines.push({ text: line, level: 0, isCode: false });
  }
  return lines;
}

/** Writes `lines` as Markdown, with their headings nested below a heading of `parentLevel`. */
export function formatChangelogLines(lines: ChangelogLine[], parentLevel: number): string {
  const levels = [...new Set(lines.map(({ level }) => level))].filter(Boolean).sort();
  return lines
    .filter(({ text, isCode }, index) => text || isCode || lines[index - 1]?.text)
    .map(({ text, level }) =>
      level ? `${'#'.repeat(Math.min(6, parentLevel + 1 + levels.indexOf(level)))} ${text}` : text,
    )
    .join('\n')
    .trimEnd();
}
