import { hash } from 'node:crypto';
import type { Problem, Status } from '../core/result.ts';
import { stripInvisibleCharacters } from '../extract/invisible-characters.ts';
import { stripControlCharacters } from '../text/strip-controls.ts';

/** Wraps web text in a tag whose suffix is a hash that does not occur in the text, so the text cannot close the tag. */
export function wrapUntrustedText(webText: string): string {
  // Converted text has no invisible characters, but a source that a user or an earlier release stored may.
  const text = stripInvisibleCharacters(stripControlCharacters(webText));
  let suffix = text;
  do suffix = hash('sha256', suffix).slice(0, 8);
  while (text.includes(suffix));
  return `<untrusted-web-text-${suffix}>\n${text}\n</untrusted-web-text-${suffix}>`;
}

export function formatProblem({ status, reason, message, next }: Problem & { status: Status }): string {
  const prefix = status === 'nothing' ? 'Nothing found' : 'Could not look';
  return `${prefix} (${reason}): ${message}\nNext: ${next}`;
}

export const formatCacheAge = (ageSeconds: number): string =>
  `${ageSeconds < 60 ? 'less than 1' : Math.floor(ageSeconds / 60)} min ago`;

export const formatOptionalDate = (date: string | null): string => date ?? 'not recorded';
