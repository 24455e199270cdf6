/** A function, type, member or constant in a source file, or the file's own documentation if `signature` is empty. */
export interface Declaration {
  /** Qualified by the enclosing declarations, as in `Client.send`. */
  name: string;
  signature: string;
  /** The doc comment or docstring as markdown. May be empty. */
  documentation: string;
  /** The source from the signature to the end of the body, if that is short. */
  source?: string;
  /** 1-based. */
  line: number;
  isPublic: boolean;
}

/** A longer body is not searched: it would match many queries and answer few. */
export const MAX_SOURCE_CHARS = 2_500;

export const getIndentWidth = (line: string): number => line.length - line.trimStart().length;

/** Removes the indentation that all non-blank lines share, and leading and trailing blank lines. */
export function joinDedentedLines(lines: string[]): string {
  const width = lines.reduce((min, line) => (line.trim() ? Math.min(min, getIndentWidth(line)) : min), Infinity);
  return lines
    .map((line) => line.slice(width))
    .join('\n')
    .replace(/^\n+/, '')
    .trimEnd();
}
