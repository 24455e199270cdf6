import { distance } from 'fastest-levenshtein';
import { splitIdentifier } from '../../text/terms.ts';
import type { Statement } from '../answer/parse-claims.ts';
import { alignClause, computeCoverage } from '../evidence/alignment.ts';
import { findIdentifier } from '../evidence/occurrences.ts';
import { type IndexedSentence, type SentenceIndex, sumValues } from '../evidence/sentence-index.ts';
import { normalizeWording, tokenizeText } from '../evidence/tokens.ts';
import { type ClaimFinding, checkEntities } from './check-entity.ts';

const MAX_CHANGED_LINES = 200;
const MAX_LINE_CHARS = 1000;
const LINE_COMMENT = /(?:^|\s)(?:\/\/|#(?!include|define|!)|\/\*|\*\s|--\s|<!--).*$/;
/** Package names, calls, members, keys and flags. */
const API_NAME =
  /(?<=\b(?:npm (?:i|install)|pip install|(?:yarn|pnpm|cargo) add) )[a-z][\w-]+|(?<![\w-])--[a-z][\w-]+|(?<=[\w)\]]\.)[A-Za-z_]\w+|(?<![\w-])[A-Za-z_][\w-]+(?=\(|["']?:\s|=[^=>])/g;
const DECLARED_NAME =
  /\b(?:const|let|var|function|def|class|fn|func|as|for|type|interface)\s+(\w+)|^\s*([a-z]\w*)\s:?=\s/gm;
/** Members of these objects are part of JavaScript, so a source need not mention them. */
const BUILT_IN_OBJECTS = [globalThis, console, process, JSON, Math, Array, Object, Promise, Number, Date, String, Map];

const isCompound = (name: string): boolean => /[a-z][A-Z]|\w[_-]\w|^--/.test(name);
const splitName = (name: string): string[] => name.split(/[_-]+/).flatMap(splitIdentifier).filter(Boolean);

/** Finds an identifier of which `name` is a misspelling, such as `idleTimeoutMs` for `idleTimeout`. */
function findSimilarIdentifier(name: string, sources: SentenceIndex[]): string | undefined {
  const parts = splitName(name);
  const pattern = new RegExp(`(?<![\\w-])-{0,2}${parts[0]?.replace(/\W/g, '')}[\\w-]*`, 'gi');
  return sources
    .flatMap(({ text }) => text.match(pattern) ?? [])
    .find((candidate) => {
      const [a, b] = [parts.join('').toLowerCase(), splitName(candidate).join('').toLowerCase()];
      const isOnePartApart =
        Math.abs(splitName(candidate).length - parts.length) === 1 && (a.startsWith(b) || b.startsWith(a));
      return isCompound(candidate) && (isOnePartApart || distance(a, b) <= a.length / 5);
    });
}

/** Reports `name` if no source has it. Unless `isCopy` is true, only a misspelling is a mismatch. */
function checkApiName(name: string, sources: SentenceIndex[], isCopy: boolean): ClaimFinding[] {
  if (findIdentifier(name, sources)) return [];
  const found = findSimilarIdentifier(name, sources);
  const message = `The identifier \`${name}\` is not in the source.`;
  const problem = { kind: 'identifier' as const, claimed: name, message };
  if (found) return [{ ...problem, verdict: 'mismatch', found, conflictingSentence: findIdentifier(found, sources) }];
  return isCopy || isCompound(name) ? [{ ...problem, verdict: isCopy ? 'mismatch' : 'weak' }] : [];
}

/**
 * Code that is attributed to the source, or is nearly a copy of it, must match the source. The author's own code may
 * have other names and values, and fails only if it misspells the source's API.
 */
export function checkCodeBlock(
  { text: code, origin = 'unspecified' }: Statement,
  sources: SentenceIndex[],
): { coverage: number; sentences: IndexedSentence[]; findings: ClaimFinding[] } {
  const isCopied = (text: string): boolean =>
    sources.some(({ normalizedText }) => normalizedText.includes(normalizeWording(text)));
  const alignLine = (text: string) =>
    alignClause(tokenizeText({ text, codeSpans: [{ start: 0, end: text.length }] }), sources);
  const lines = code
    .split('\n')
    .map((line) => line.trim().slice(0, MAX_LINE_CHARS))
    .map((line) => (LINE_COMMENT.test(line) && isCopied(line) ? line : line.replace(LINE_COMMENT, '')))
    .filter((line) => /[\p{L}\p{N}]/u.test(line));
  const uncopiedLines = isCopied(lines.join('\n')) ? [] : lines.values().filter((line) => !isCopied(line));
  const changedLines = [...Iterator.from(uncopiedLines).take(MAX_CHANGED_LINES)];
  const longestLine = lines.reduce((a, b) => (b.length > a.length ? b : a), '');
  const sentences = alignLine(longestLine).candidates.slice(0, 1);
  if (changedLines.length === 0) return { coverage: 1, sentences, findings: [] };

  const clauses = changedLines.map(alignLine);
  const missingChars = clauses.map(
    ({ claim, weights, candidates }) =>
      claim.text.length * (1 - computeCoverage(weights, (term) => Number(candidates[0]?.terms.has(term) ?? 0))),
  );
  const coverage = 1 - sumValues(missingChars) / lines.join('').length;
  const declaredNames = new Set([...code.matchAll(DECLARED_NAME)].map((match) => match[1] ?? match[2]));
  const apiNames = [...new Set(changedLines.flatMap((line) => line.match(API_NAME) ?? []))].filter(
    (name) =>
      !declaredNames.has(name) &&
      !BUILT_IN_OBJECTS.some((builtIn) => name in builtIn || name in Object(Reflect.get(builtIn, 'prototype'))),
  );
  const isNearCopy = changedLines.length <= Math.max(1, lines.length / 4) && coverage >= 0.6;
  const isCopy = origin === 'source' || (origin === 'unspecified' && isNearCopy);
  const isRelevant = ({ verdict, kind, claimed = '', conflictingSentence }: ClaimFinding): boolean => {
    if (verdict !== 'mismatch' || !conflictingSentence)
      return verdict === 'mismatch' && origin === 'source' && kind !== 'identifier';
    return origin === 'source' || kind !== 'identifier' || apiNames.includes(claimed);
  };
  const findings = isCopy ? clauses.flatMap((clause) => checkEntities(clause, false)).filter(isRelevant) : [];
  const uncheckedNames = apiNames.filter((name) => !findings.some(({ claimed }) => claimed === name));
  findings.push(...uncheckedNames.flatMap((name) => checkApiName(name, sources, isCopy)));
  if (origin === 'source' && coverage < 0.3)
    findings.push({ verdict: 'unrelated', kind: 'source', message: 'The source has no such code.' });
  findings.push({ verdict: 'weak', kind: 'overlap', message: 'The source does not have this code as written.' });
  return { coverage, sentences, findings };
}
