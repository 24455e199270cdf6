import { findSpanIndex } from '../../text/markdown-blocks.ts';
import type { Span } from '../../text/sentences.ts';
import { findIdentifiers } from '../../text/terms.ts';
import { isInsideSpan } from './plain-text.ts';
import { findQuotations, isTitleCase } from './quotations.ts';
import type { SentenceToken, TokenizedText } from './tokens.ts';

/** The token indexes from `from` up to, but excluding, `to`. */
export interface TokenRange {
  from: number;
  to: number;
}

/** A part of a sentence that cannot be paraphrased. The family `word` is for the polarity of any other word. */
export interface Entity extends Span, TokenRange {
  family: 'numeric' | 'unit' | 'identifier' | 'quote' | 'name' | 'word';
  text: string;
  /** Whether its absence from the source is a mismatch. Other entities fail only if a different one replaces them. */
  isRequired: boolean;
}

const IDENTIFIER_PART = /(?:(?<![\p{L}\p{N}_-])--?(?=[A-Za-z]))?[\p{L}\p{N}_]+(?:-[\p{L}\p{N}_]+)*/gu;
const CAPITALIZED_WORD = /(?<![\p{L}\p{N}])\p{Lu}[\p{L}\p{N}]+/gu;
const ALPHANUMERIC_WORD = /\b(?=[A-Za-z]{1,20}\d)[A-Za-z\d]+\b|\b0x[\dA-Fa-f]+\b/g;
const FILE_PATH = /(?<![\w/.])(?:~|\.{1,2})?(?:\/[\w.-]*\w){2,20}/g;
/** Only the file name is compared, because its directory differs between projects. */
const RELATIVE_FILE_PATH = /^(?!\/)(?:[\w.~-]*\/)*([\w.-]+\.(?:py|[cm]?[jt]sx?|rs|rb|ya?ml|toml|ini|conf|cfg|md|txt))$/;
/** Placeholders, conventional variable names and the keywords of a signature, which identify nothing. */
const VARIABLE_NAME =
  /^(?:my|your|foo|bar|example)(?![a-z])|^(?:[a-z]|res|resp|req|ctx|obj|arr|el|df|conn|pub|fn|def|impl)$/;
/** Precedes a number that only enumerates the author's points or sources. */
const ENUMERATION_PREFIX =
  /(?:^[*(]*|following[^.:]{0,14}: |\b(?:passage|context|source|reference|step|option)s?(?: ID)?:? (?:\d+(?:,| and) )*)$/i;
/** Brand names and abbreviations that look like identifiers. */
const BRAND_NAME =
  /^(?:[a-z]{1,5}OS|[a-z][A-Z]\w*|[A-Z][A-Za-z\d]*|(?:[A-Za-z]{1,2}\.)+[A-Za-z]{1,2}|[A-Z]\w*\.(?:js|[A-Z][a-z]+)|[\w.-]+\.(?:com|org|net|gov|edu)|C\+\+|[CF]#|\.NET|@\w+)$/;

export function getTokenRange(tokens: SentenceToken[], { start, end }: Span): TokenRange {
  const firstIndex = findSpanIndex(tokens, start);
  return {
    from: (tokens[firstIndex]?.end ?? 0) > start ? firstIndex : firstIndex + 1,
    to: findSpanIndex(tokens, end - 1) + 1,
  };
}

/**
 * Whether a name matched in `code` belongs to the source's API. The author's variables, placeholders and string
 * contents do not; they are recognized by their syntactic position.
 */
function isApiName(code: string, name: string, index: number): boolean {
  const [before, after] = [code.slice(0, index), code.slice(index + name.length)];
  if (/<$|:\/\/\S*$/.test(before)) return false;
  if (name.startsWith('-')) return true;
  if (index === 0 && /^[a-z]+\.\w+[A-Z]/.test(code)) return false;
  if (!/[\s(=]/.test(code)) return true;
  if (/^(?:[^"']*["'][^"']*["'])*[^"']*["'][^"']*$/.test(before)) return /^["']\s?:/.test(after);
  if (/\b(?:const|let|var|def|function|as)\s$/.test(before)) return false;
  if (/^\s?[(:=]/.test(after) || /\w\.$/.test(before)) return true;
  // The first words of a shell command belong to its API. Its operands and an expression's variables are arbitrary.
  return /^[\w\s@/.-]+$/.test(code) && /^(?:[a-z]+ )?$/.test(before) && !/^\S*[./]/.test(after);
}

const entitiesBySentence = new WeakMap<TokenizedText, Entity[]>();

export const extractEntities = (sentence: TokenizedText): Entity[] =>
  entitiesBySentence.getOrInsertComputed(sentence, scanEntities);

function scanEntities(sentence: TokenizedText): Entity[] {
  const { text, tokens, codeSpans } = sentence;
  const entities: Entity[] = [];
  const addEntity = (family: Entity['family'], start: number, end: number, isRequired: boolean): void => {
    const range = getTokenRange(tokens, { start, end });
    entities.push({ family, start, end, ...range, text: text.slice(start, end), isRequired });
  };
  const addIdentifier = (name: string, start: number, isRequired: boolean): void => {
    const token = tokens[findSpanIndex(tokens, start)];
    const isValue = token?.numeric && token.end >= start + name.length && /\d/.test(text.slice(token.start, token.end));
    // A boolean is compared by its polarity, which also matches "enabled" and "off".
    const isName = /\p{L}/u.test(name) && !/^(?:true|false)$/i.test(name) && !VARIABLE_NAME.test(name);
    if (isName && !isValue && !isInsideSpan(entities, start))
      addEntity('identifier', start, start + name.length, isRequired);
  };
  const addIdentifierParts = (code: string, start: number): void => {
    for (const { 0: name, index } of code.matchAll(IDENTIFIER_PART))
      addIdentifier(name, start + index, isApiName(code, name, index));
  };

  for (const { start, end } of codeSpans) {
    const fileName = RELATIVE_FILE_PATH.exec(text.slice(start, end))?.[1];
    if (fileName) addIdentifier(fileName, end - fileName.length, true);
    else addIdentifierParts(text.slice(start, end), start);
  }
  const isProse = (offset: number): boolean => !isInsideSpan(codeSpans, offset);
  for (const { 0: path, index } of text.matchAll(FILE_PATH)) if (isProse(index)) addIdentifier(path, index, true);
  for (const { name, start, end } of findIdentifiers(text)) {
    // `findIdentifiers` reads ASCII only, so it would start a name inside "Bogotá-based".
    if (!isProse(start) || /\p{L}|\p{M}/u.test(text.charAt(start - 1).replace(/[^\0-\u052f\u1e00-\u1fff]/, '')))
      continue;
    // In "YouTube/TikTok" and "eBay-style", the slash or hyphen is punctuation.
    const parts = name.startsWith('-') ? [name] : name.split(/[/-]/);
    if (parts.some((part) => findIdentifiers(part).length > 0 && !BRAND_NAME.test(part)))
      addIdentifierParts(name, start);
    else if (/[a-z][A-Z]/.test(name)) addIdentifier(name, start, text[end] === '(');
  }
  for (const { 0: name, index } of text.matchAll(ALPHANUMERIC_WORD))
    if (isProse(index)) addIdentifier(name, index, /^[a-z\d]|\d{3}/.test(name));
  for (const { 0: name, index } of text.matchAll(CAPITALIZED_WORD)) {
    const token = tokens[findSpanIndex(tokens, index)];
    const isClauseStart = /(?:^|[:\n“"(|–—-]\s?|^\d+[.)] )$/.test(text.slice(Math.max(0, index - 5), index));
    const isName = token?.start === index && token.term && !token.numeric && (!isClauseStart || /.\p{Lu}/u.test(name));
    if (isName && isProse(index) && !isInsideSpan(entities, index))
      addEntity('name', index, index + name.length, false);
  }
  for (const { start, end } of findQuotations(sentence))
    addEntity('quote', start, end, end - start >= text.length - 3 || !isTitleCase(text.slice(start, end)));
  for (const { start, end, key, numeric, unit } of tokens) {
    if (unit) addEntity('unit', start, end, false);
    if (!numeric) continue;
    // A small number written as a word is often the author's own count.
    const isSmallNumberWord =
      !/[\d０-９¼-¾⅐-⅞]/.test(text.slice(start, end)) && !numeric.unit && (numeric.value ?? 0) <= 12;
    const isEnumeration =
      ENUMERATION_PREFIX.test(text.slice(Math.max(0, start - 24), start)) &&
      /^\d\d?$/.test(key) &&
      !numeric.unit &&
      (start > 2 || /^[.)]/.test(text.slice(end)));
    addEntity('numeric', start, end, !isSmallNumberWord && !isEnumeration && !key.endsWith('s'));
  }
  return entities;
}
