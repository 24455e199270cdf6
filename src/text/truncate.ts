export interface TextLimit {
  chars: number;
  /** Limits in UTF-8 bytes and in lines, for hosts that truncate a longer result. */
  bytes?: number;
  lines?: number;
}

/** Returns `offset`, or `offset - 1` if it would split a surrogate pair. */
export function alignToCodePoint(text: string, offset: number): number {
  return offset > 0 && (text.codePointAt(offset - 1) ?? 0) > 0xffff ? offset - 1 : offset;
}

/** A shorter range is scanned in less time than the native calls of `isWithinLimit` take. */
const MIN_NATIVE_CHECK_CHARS = 64;

/** May return false for a text that fits, if it has a carriage return. */
function isWithinLimit(text: string, maxBytes: number, maxLines: number): boolean {
  if (Buffer.byteLength(text) > maxBytes || text.includes('\r')) return false;
  let lineCount = 1;
  for (let offset = text.indexOf('\n'); offset >= 0; offset = text.indexOf('\n', offset + 1)) lineCount++;
  return lineCount <= maxLines;
}

/** Returns the largest offset for which `text.slice(start, offset)` is within the limit. */
export function findLimitOffset(text: string, start: number, limit: TextLimit): number {
  const { chars, bytes = Infinity, lines = Infinity } = limit;
  const end = alignToCodePoint(text, Math.min(text.length, start + Math.max(0, chars)));
  if (bytes === Infinity && lines === Infinity) return Math.max(start, end);
  if (end - start >= MIN_NATIVE_CHECK_CHARS && isWithinLimit(text.slice(start, end), bytes, lines)) return end;
  let offset = start;
  for (let byteCount = 0, lineCount = 1; offset < end;) {
    const codePoint = text.codePointAt(offset) ?? 0;
    byteCount += codePoint < 0x80 ? 1 : codePoint < 0x800 ? 2 : codePoint < 0x10000 ? 3 : 4;
    // A carriage return without a line feed is also printed as a line break.
    if (codePoint === 10 || (codePoint === 13 && text[offset + 1] !== '\n')) lineCount++;
    if (byteCount > bytes || lineCount > lines) break;
    offset += codePoint > 0xffff ? 2 : 1;
  }
  return offset;
}

/** Returns the limit that remains after `text` is written. */
export function subtractFromLimit(
  { chars, bytes = Infinity, lines = Infinity }: TextLimit,
  text: string,
): Required<TextLimit> {
  const lineBreakCount = text.split(/\r\n?|\n/).length - 1;
  return { chars: chars - text.length, bytes: bytes - Buffer.byteLength(text), lines: lines - lineBreakCount };
}

const SEPARATORS_BY_PRIORITY = [['\n'], ['. ', '? ', '! ', '。'], ['; ', '；'], [', ', '，', '、'], [' ']];

/** Returns the best offset for a split in the second half of a range: after a line, sentence, clause or word. */
export function findBreakOffset(text: string, start: number, end: number): number {
  const middle = (start + end) >> 1;
  const tail = text.slice(middle, end);
  for (const separators of SEPARATORS_BY_PRIORITY) {
    const ends = separators.map((separator) =>
      tail.includes(separator) ? tail.lastIndexOf(separator) + separator.length : 0,
    );
    if (ends.some(Boolean)) return middle + Math.max(...ends);
  }
  return alignToCodePoint(text, end);
}

/** Collapses `text` to one line of at most `maxBytes` in UTF-8. A truncated line ends in an ellipsis. */
export function truncateBytes(text: string, maxBytes: number): string {
  const line = toSingleLine(text);
  if (findLimitOffset(line, 0, { chars: maxBytes, bytes: maxBytes }) === line.length) return line;
  return `${line.slice(0, findLimitOffset(line, 0, { chars: maxBytes, bytes: maxBytes - 3 })).trimEnd()}…`;
}

export const toSingleLine = (text: string): string => text.replace(/\s+/g, ' ').trim();
