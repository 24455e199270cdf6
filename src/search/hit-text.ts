import { alignToCodePoint } from '../text/truncate.ts';
import type { ProviderHit } from './types.ts';

export const ANSI_COLOR_CODE = /\p{Cc}\[[\d;]*m/gu;

/** Collapses whitespace and control characters. Also removes ANSI color codes, which pasted errors often contain. */
export const normalizeHitText = (text: string): string =>
  text
    .replace(ANSI_COLOR_CODE, '')
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim();

/** Truncates `text` to `maxChars`, including `ellipsis`, at a word boundary if there is one in the second half. */
export function truncateAtWord(text: string, maxChars: number, ellipsis = '…'): string {
  if (text.length <= maxChars) return text;
  const maxOffset = maxChars - ellipsis.length;
  if (maxOffset <= 0) return '';
  const spaceOffset = text.lastIndexOf(' ', maxOffset);
  return text.slice(0, spaceOffset > maxOffset / 2 ? spaceOffset : alignToCodePoint(text, maxOffset)) + ellipsis;
}

/** Formats each detail as `name: value`, such as `score: 12` or `accepted: yes`. */
export const formatHitDetails = ({ details = {} }: ProviderHit): string[] =>
  Object.entries(details).map(([name, value]) => `${name}: ${value === true ? 'yes' : value === false ? 'no' : value}`);
