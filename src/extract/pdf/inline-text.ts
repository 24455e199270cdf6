import { getRunSeparator, joinRuns, type TextLine, type TextRun } from './lines.ts';

/** Older TeX versions draw an accent as a separate character before the letter. */
const COMBINING_ACCENTS: Record<string, string> = {
  '´': '\u0301',
  ˆ: '\u0302',
  '˜': '\u0303',
  '˘': '\u0306',
  '˙': '\u0307',
  '¨': '\u0308',
  '˚': '\u030a',
  '˝': '\u030b',
  ˇ: '\u030c',
  '¸': '\u0327',
};
/** Scripts without spaces between words, whose lines are joined without a space. */
const UNSPACED_SCRIPT = /[\u0e00-\u0e7f\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]/;
const HYPHENATED_END = /(\p{L}+)[-\u2010\u00ad]$/u;
/** Raised text that needs no caret: ordinal suffixes, trademark signs and footnote symbols. */
const PLAIN_SUPERSCRIPT = /^(st|nd|rd|th|TM|A|[®™©°◦′*∗†‡]+)$/;
/** Bounds the pattern matching at the end of a line. It is longer than any word and most URLs. */
const LINE_END_CHARS = 80;

const composeAccents = (text: string): string =>
  text.replace(/([´ˆ˜˘˙¨˚˝ˇ¸])([a-zı])/gi, (match, accent: string, letter: string) => {
    const composed = `${letter === 'ı' ? 'i' : letter}${COMBINING_ACCENTS[accent]}`.normalize();
    return composed.length === 1 ? composed : match;
  });

/** Man pages typeset option dashes as minus signs and `~` as an accent, which neither a search nor a shell accepts. */
const restoreShellCharacters = (text: string): string =>
  text
    .replace(/(?<![\p{L}\d)−])−{1,2}[A-Za-z][\w−]*/gu, (option) => option.replaceAll('−', '-'))
    .replaceAll('˜/', '~/');

/** TeX draws a negated relation as a slash and then the relation. */
const composeNegations = (text: string): string =>
  text.replace(/ ?\u0338 ?([=∈≡⊂⊆∼≈<>≤≥∃|])/g, (_, relation: string) => ` ${`${relation}\u0338`.normalize()}`);

function getRunStyle(run: TextRun, { y, fontSize }: TextLine, shouldMarkCode: boolean): string {
  if (run.fontSize < 0.85 * fontSize) {
    if (y - run.y > 0.25 * fontSize && !PLAIN_SUPERSCRIPT.test(run.text)) return '^';
    if (run.y - y > 0.1 * fontSize) return '_';
  }
  return shouldMarkCode && run.isMonospace ? 'code' : 'plain';
}

/** Splits `items` wherever `getKey` changes. */
function groupConsecutive<T>(items: T[], getKey: (item: T) => unknown): [T, ...T[]][] {
  const groups: [T, ...T[]][] = [];
  let groupKey: unknown;
  for (const item of items) {
    const group = groups.at(-1);
    const key = getKey(item);
    if (group && key === groupKey) group.push(item);
    else groups.push([item]);
    groupKey = key;
  }
  return groups;
}

/** A superscript gets a caret and a subscript an underscore, so that 10³ does not become 103. */
function formatStyledRuns(runs: TextRun[], line: TextLine, shouldMarkCode: boolean): string {
  const groups = groupConsecutive(runs, (run) => getRunStyle(run, line, shouldMarkCode));
  const parts = groups.map((group, index) => {
    const [style, text] = [getRunStyle(group[0], line, shouldMarkCode), joinRuns(group)];
    const separator = getRunSeparator(group[0], groups[index - 1]?.at(-1));
    if (style.length === 1 && index > 0)
      return separator + style + (/^[-−]?[\p{L}\d]+$/u.test(text) ? text : `(${text})`);
    return separator + (style === 'code' && !text.includes('`') ? `\`${text}\`` : text);
  });
  const text = parts.join('');
  return /[¨´¸ˆ-˝−]|\u0338/.test(text) ? restoreShellCharacters(composeAccents(composeNegations(text))) : text;
}

/** Whether `text` spells out `url`, or the part of it that fits on one line. */
function isSpelledOut(text: string, url: string): boolean {
  const core = text.replace(/^[\s(<[]+|[\s)>\].,;:]+$/g, '');
  return /:\/\/|^www\./.test(core) || (url.includes(core) && (/[/.]|^https?$/.test(core) || core.length < 2));
}

/** Formats runs as inline markdown. */
export function formatInlineRuns(runs: TextRun[], line: TextLine, shouldMarkCode: boolean): string {
  const groups = runs.some((run) => run.url) ? groupConsecutive(runs, (run) => run.url) : [];
  if (groups.every((group) => !group[0].url || isSpelledOut(joinRuns(group), group[0].url)))
    return formatStyledRuns(runs, line, shouldMarkCode);
  const parts = groups.map((group, index) => {
    const [{ url }, text] = [group[0], formatStyledRuns(group, line, shouldMarkCode)];
    const separator = getRunSeparator(group[0], groups[index - 1]?.at(-1));
    if (!url || isSpelledOut(joinRuns(group), url)) return separator + text;
    const [, label = '', punctuation] = text.match(/^(.+?)([.,;:]*)$/s) ?? [];
    const target = url.replace(
      /[()|`\s]/g,
      (character) => `%${character.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`,
    );
    return `${separator}[${label.replace(/[[\]]/g, '\\$&')}](${target})${punctuation}`;
  });
  return parts.join('');
}

/** Joins wrapped lines. The document's vocabulary decides whether a hyphen at a line end is part of the word. */
export class LineJoiner {
  readonly #vocabulary = new Set<string>();
  /** Whether the document hyphenates words at all. Word processors usually do not. */
  readonly #hasHyphenation: boolean;

  constructor(lines: TextLine[]) {
    const splitWords: [head: string, tail: string][] = [];
    let pendingHead: string | undefined;
    for (const line of lines) {
      const text = line.text.toLowerCase();
      const words = text.match(/[^ -~]/.test(text) ? /\p{L}+(?:-\p{L}+)*/gu : /[a-z]+(?:-[a-z]+)*/g) ?? [];
      if (pendingHead) splitWords.push([pendingHead, words.shift() ?? '']);
      pendingHead = /[-\u2010\u00ad]$/.test(text) ? words.pop() : undefined;
      for (const word of words) this.#vocabulary.add(word);
    }
    this.#hasHyphenation = splitWords.some(
      ([head, tail]) => this.#vocabulary.has(head + tail) && !this.#vocabulary.has(`${head}-${tail}`),
    );
  }

  joinLines(texts: string[]): string {
    const parts = texts.slice(0, 1);
    for (const text of texts.slice(1)) parts.push(...this.#adjustBoundary(parts.pop() ?? '', text));
    return parts.join('').replaceAll('\u00ad', '');
  }

  #shouldKeepHyphen(head: string, tail: string): boolean {
    const halves = [head.toLowerCase(), tail.toLowerCase()] as const;
    if (this.#vocabulary.has(halves.join('-'))) return true;
    if (this.#vocabulary.has(halves.join(''))) return false;
    if (head.length < 2 || /^\p{Lu}/u.test(tail) !== /\p{Lu}$/u.test(head)) return true;
    const knownCount = halves.filter((word) => word.length > 2 && this.#vocabulary.has(word)).length;
    return this.#hasHyphenation ? knownCount === 2 && halves[1].length > 3 : knownCount >= 1;
  }

  /** Returns two consecutive lines with the hyphen, backticks and space between them adjusted for concatenation. */
  #adjustBoundary(before: string, after: string): [string, string] {
    const [linkStart, target] = after.match(/^\[[^\]]*(\]\([^)]*\))/) ?? [];
    // A link that wraps is one link.
    if (linkStart && target && before.endsWith(target))
      return this.#adjustBoundary(before.slice(0, -target.length), after.slice(1));
    const end = before.slice(-LINE_END_CHARS);
    // Most lines end in a word, and the patterns below are slow to fail.
    if (/[a-zA-Z\d,]/.test(end.slice(-1))) return [`${before} `, after];
    const head = /[-\u2010\u00ad]/.test(end.slice(-1)) ? end.match(HYPHENATED_END)?.[1] : undefined;
    const tail = after.match(/^\p{L}+/u)?.[0];
    const isInUrl = /(:\/\/|www\.)\S*$|https?:`?$/.test(end);
    if (head && tail && !isInUrl) {
      // A suspended hyphen, as in "pre- and postwar".
      if (/^(and|or|und|oder)$/.test(tail) && !this.#vocabulary.has((head + tail).toLowerCase()))
        return [`${before} `, after];
      const hasHardHyphen =
        !end.endsWith('\u00ad') && (/\p{L}-\p{L}+-$/u.test(end) || this.#shouldKeepHyphen(head, tail));
      return [hasHardHyphen ? before : before.slice(0, -1), after];
    }
    if (end.endsWith('`') && after.startsWith('`')) {
      const isOneToken = /\S[-_/]`$/.test(end) || (isInUrl && /[.:=?&#]`$/.test(end));
      return [before.slice(0, -1) + (isOneToken ? '' : ' '), after.slice(1)];
    }
    const shouldOmitSpace =
      /\S[-–—]$/.test(end) ||
      (isInUrl && /[-_/.:=?&#]$/.test(end) && /^[a-z\d/]\S*[/._-]\S|^\/\//.test(after)) ||
      (UNSPACED_SCRIPT.test(end.slice(-1)) && UNSPACED_SCRIPT.test(after.charAt(0)));
    return [shouldOmitSpace ? before : `${before} `, after];
  }
}
