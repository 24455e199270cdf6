import { isStopWord } from '../text/terms.ts';
import { normalizeHitText, truncateAtWord } from './hit-text.ts';
import type { ProviderQuery } from './types.ts';

interface QueryLimit {
  maxChars: number;
  maxWords?: number;
  /** The service requires every word to match, so one machine-specific word in a pasted error yields no results. */
  requiresAllWords?: boolean;
}

/** A stack trace line from Node, Java, .NET, Python, PHP, Ruby, Rust or Go. */
const STACK_FRAME_PATTERN =
  /^\s*(at \S.*(:\d+|\))$|File ".*", line \d|Traceback \(most|#\d+ .*[(:]|\d+: +(0x|\S+::)|goroutine \d|from \S+:\d+|\.\.\. \d+ more|--> \S+:\d)/;
/** A stack frame in a trace that was pasted without its line breaks. */
const INLINE_FRAME_PATTERN =
  /\bat (\S+ ){0,4}?\S+:\d+\)?(?!\S)|File "[^"]*", line \d+(, in \S+)?|Traceback \(most[^)]*\):/g;
const ERROR_PATTERN = /(Error|Exception|ERROR|ERR!?|Warning)\b|\b(error|fatal|panic|warning)[:[]|\bpanicked\b/;
/** Paths, memory addresses, ids and timestamps. */
const MACHINE_SPECIFIC_PATTERN =
  /^\W{0,2}((file:|[a-z]:|~|\.{1,2})?[\\/]+[^\\/]+[\\/]|0x[\da-f]{9}|[\da-f]{8}-[\da-f]{4}-|[\da-f]{32}|\d{4}-\d\d-\d\d|\d\d:\d\d:\d\d)|\.\w{1,4}:\d+:\d+/i;

/** Extracts the error message from a pasted log or stack trace. */
function extractErrorMessage(log: string): string {
  const lines = log.split(/\r?\n|\r/).filter((line) => line.trim() && !STACK_FRAME_PATTERN.test(line.trimEnd()));
  const errorLines = lines.filter((line) => ERROR_PATTERN.test(line));
  // Quoted source code is indented, and often contains the word Error.
  const unindentedLines = errorLines.filter((line) => /^\S/.test(line));
  const candidateLines = unindentedLines.length > 0 ? unindentedLines : errorLines;
  const errorLine = log.includes('Traceback (most') ? candidateLines.at(-1) : candidateLines[0];
  // After "panicked at main.rs:2:5:", the message is on the next line.
  const continuation = errorLine?.trimEnd().endsWith(':') ? (lines[lines.indexOf(errorLine) + 1] ?? '') : '';
  return normalizeHitText(errorLine ? `${errorLine} ${continuation}` : lines.join(' ')).replace(
    INLINE_FRAME_PATTERN,
    ' ',
  );
}

/** An unmatched quotation mark would turn any appended operators into part of a phrase. */
const removeUnmatchedQuote = (text: string): string =>
  (text.split('"').length % 2 === 0 && normalizeHitText(text.replace(/"(?=[^"]*$)/, ''))) || text;

/** Shortens `query` to a service's limit, dropping the least informative words first. A query that fits is unchanged. */
export function fitQueryToLimit(
  query: string,
  { maxChars, maxWords = maxChars, requiresAllWords }: QueryLimit,
): string {
  const isWithinLimit = (words: string[]): boolean => words.length <= maxWords && words.join(' ').length <= maxChars;
  const allWords = normalizeHitText(query).split(' ');
  const isPastedError = ERROR_PATTERN.test(query) && /[:\n]\s/.test(query);
  const needsCleanup = requiresAllWords && isPastedError;
  if (isWithinLimit(allWords) && !needsCleanup) return allWords.join(' ');

  const message = (isPastedError ? extractErrorMessage(query) : normalizeHitText(query))
    .split(' ')
    .filter((word) => !MACHINE_SPECIFIC_PATTERN.test(word))
    .join(' ');
  // Such services read brackets as a tag and a leading dash as an exclusion.
  const cleanMessage = normalizeHitText(needsCleanup ? message.replace(/["[\]{}*~|]|(?<!\S)[-!]+/g, ' ') : message);
  let words = cleanMessage ? cleanMessage.split(' ') : allWords;
  if (!isWithinLimit(words)) {
    const keywords = words.filter((word) => !isStopWord(word.toLowerCase()) || /^(no|not|OR|AND|NOT)$/.test(word));
    words = [...new Set(keywords.length > 0 ? keywords : words)];
  }
  return removeUnmatchedQuote(truncateAtWord(words.slice(0, maxWords).join(' '), maxChars, ''));
}

/**
 * Builds the query string for a search engine that supports operators. The domain filters become `site:` operators as
 * far as they fit in half of `limit`; they are enforced on the hits in any case.
 * @param commandPattern Matches words to quote because the engine would execute them, such as a `!bang` redirect.
 */
export function buildEngineQuery(
  { query, allowedDomains, blockedDomains }: ProviderQuery,
  { maxChars, maxWords = maxChars }: QueryLimit,
  commandPattern = /^(!+\w|\\)/,
): string {
  const inclusions = allowedDomains.map((domain) => `site:${domain}`).join(' OR ');
  const exclusions = blockedDomains.map((domain) => `-site:${domain}`);
  let suffix = '';
  for (const operator of [allowedDomains.length > 1 ? `(${inclusions})` : inclusions, ...exclusions]) {
    const extendedSuffix = operator ? `${suffix} ${operator}` : suffix;
    if (extendedSuffix.length <= maxChars / 2 && extendedSuffix.split(' ').length <= maxWords / 2)
      suffix = extendedSuffix;
  }
  const textLimit = { maxChars: maxChars - suffix.length, maxWords: maxWords - suffix.split(' ').length + 1 };
  const text = fitQueryToLimit(query, textLimit);
  const escapedText = (suffix ? removeUnmatchedQuote(text) : text).replace(/\S+/g, (word) =>
    commandPattern.test(word) ? `'${word}'` : word,
  );
  return truncateAtWord(escapedText, textLimit.maxChars, '') + suffix;
}
