// Two URLs of one host share most of their words, so a URL or path is also compared as a whole.
import { trimUrlPunctuation } from '../answer/bare-urls.ts';
import { isInsideSpan } from '../evidence/plain-text.ts';
import type { IndexedSentence, SentenceIndex } from '../evidence/sentence-index.ts';
import type { TokenizedText } from '../evidence/tokens.ts';
import type { ClaimFinding } from './check-entity.ts';

const PATH_CHARACTERS = /[\w~./{}:@%?=&#+-]+/g;
const ROOTED_PATH = /^(?:[a-z]+:\/|~|\.{1,2})?\/[\w.{:@]/;
/** Starts with a host or ends with a file name. Outside code, "Node.js/Deno" is a list of alternatives. */
const RELATIVE_PATH = /^[\w-]+(?:\.[\w-]+)+\/\w|^[\w.-]+\/.*\.[a-z]+$/;

/** A path may follow a host, and a host may follow a scheme. */
const hasWholePath = (text: string, path: string): boolean =>
  text.includes(path) &&
  new RegExp(String.raw`(?<=^|[^\w/.}-]|\./|://(?:[\w.:-]{1,100}(?=/))?)${RegExp.escape(path)}/?(?!\.?[\w/{%~-])`).test(
    text,
  );

/** Whether `path` is a base in `sources` followed by a path in `sources`, as the URL of an API endpoint is. */
function isComposedPath(path: string, sources: SentenceIndex[]): boolean {
  const isInSources = (part: string): boolean => sources.some(({ text }) => hasWholePath(text, part));
  const separators = [...path.matchAll(/(?<=\w)\//g)].slice(0, 8);
  return separators.some(({ index }) => isInSources(path.slice(0, index)) && isInSources(path.slice(index)));
}

/**
 * Adds a finding for each URL or path of `claim` that the units of `sentences` lack.
 * The `findings` about the parts of a composed path are removed.
 */
export function checkPaths(
  claim: TokenizedText,
  sentences: IndexedSentence[],
  findings: ClaimFinding[],
): ClaimFinding[] {
  const sources = [...new Set(sentences.map(({ source }) => source))];
  const passage = sentences.flatMap(({ unit }) => [...unit.labels, ...unit.sentences]);
  let result = findings;
  for (const { 0: candidate, index } of claim.text.matchAll(PATH_CHARACTERS)) {
    const path = trimUrlPunctuation(candidate).replace(/\/$/, '');
    const isPath = ROOTED_PATH.test(path) || (isInsideSpan(claim.codeSpans, index) && RELATIVE_PATH.test(path));
    if (!isPath || passage.some(({ text }) => hasWholePath(text, path))) continue;
    const isComposed = isComposedPath(path, sources);
    if (isComposed) result = result.filter(({ claimed }) => !claimed || !path.includes(claimed));
    const message = `\`${path}\` ${isComposed ? 'joins a base and a path of the source' : 'is not in the matching passage'}.`;
    result = [...result, { verdict: 'unconfirmed', kind: 'identifier', claimed: path, message }];
  }
  return result;
}
