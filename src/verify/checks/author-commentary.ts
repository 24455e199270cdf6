// An answer adds its own examples, conclusions and figures of speech, which no source can contain.
import type { Span } from '../../text/sentences.ts';
import type { AlignedClause } from '../evidence/alignment.ts';
import type { Entity } from '../evidence/entities.ts';
import { findEnclosingSpan } from '../evidence/plain-text.ts';
import type { SentenceToken } from '../evidence/tokens.ts';
import { convertUnit } from '../evidence/units.ts';

/** Each pattern matches up to an entity that is the reader's own, an example or a conclusion. */
const COMMENTARY_PREFIX = new RegExp(
  [
    /\b(?:since|because|as|if|given(?: that)?) you(?:['’](?:re|ve)| are| have| use| run)\b[^,;]*$/,
    /\b(?:I(?:['’]d| would| recommend| suggest)|you could|in your case)\b[^;]*$/,
    /\byour (?:\S+ (?:has|is|uses|takes) )?\S*$/,
    /(?:[,;—] ?(?:and )?(?:so|which means|meaning|hence|therefore|i\.e\.) (?!set|use|pass|call|add|run))[^;]*$/,
    /(?:\b(?:like|such as|e\.g\.|for (?:example|instance)|think of .{1,40} as|z\. ?B\.)|例えば|例如|比如),? ?(?:an? )?(?:\S+,? (?:or|and) |\S+, ){0,4}\S*$/,
    /(?:^| )(?:\.\/)?(?:src|app|tests?)\/\S*$|\bline $/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'i',
);
/** Words that present a value as a constraint of the source instead of a choice. */
const CONSTRAINT_WORD =
  /\b(?:defaults?|recommend(?:s|ed)|must|requir\w+|at (?:most|least)|up to|limit(?:ed)?|max(?:imum)?|min(?:imum)?)\b[^,;]*$/i;
const ADVICE_PHRASE =
  /(?:^|[,:;] |then )(?:so|set|use|pass|add|try|run|call|change|put|raise|lower|with|to|setting|passing|using)\b|\b(?:you|your|would)\b/i;
/** Words that attribute a quoted term to someone, or mark it as a value or label. */
const REPORTING_PREFIX =
  /\b(?:sa(?:y|ys|id)|call(?:s|ed)|describ|state[sd]|writes|wrote|warn|claim|nam(?:es|ed)|label|(?:term|word|phrase)s?\b|refer|dubbed|according|docs?\b|heißt|nennt|laut)|[说称写呼述]|(?:\b(?:is|are|was|were|to|value|error|message|status|mode|option|returns?|prints?|throws?|shows?|select|type|pass|with)|[:=]) ?.$/i;
const CALCULATION_WORD =
  /\b(?:total|in all|altogether|combined|together|overall|sum|difference|worst case|range|leaves|more|fewer|less|longer|shorter|first|times)\b|%/i;
/** The wording around a difference, as in "beats it by 1.1" or "60 seconds longer than". */
const DIFFERENCE_PREFIX = /\b(?:beat|outperform|exceed|surpass|lead|trail|improv|ahead|behind)[^,;.]{0,80} by $/i;
const DIFFERENCE_SUFFIX = /^(?: \S+){0,2} (?:(?:more|less|(?!rather|other)\w+er) than|above|below|ahead of|behind)\b/i;
/** Names that developers use with any tool, so that a page need not mention them. */
const CONVENTIONAL_NAME =
  /^(?:--(?:global|local|help|version|verbose|quiet|save(?:-dev)?|dev|user|upgrade)|-[ghvDU]|PATH|HOME|NODE_ENV|std(?:in|out|err)|localhost|sudo|null|None|undefined|async|await|import|require|env|node_modules|package|json|tsconfig|(?:pyproject|Cargo)\.toml|requirements\.txt|npm|npx|pnpm|yarn|pip|uv|cargo|git|curl|node|python3?|install)$/;

/** Whether the value is the sum, difference, product or quotient of two values in the claim or its passage. */
function isDerivedValue({ from }: Entity, { claim, candidates }: AlignedClause, isCopy: boolean): boolean {
  const { value = Number.NaN, unit } = claim.tokens[from]?.numeric ?? {};
  const listValues = ({ numeric: other }: SentenceToken): number[] =>
    unit && other?.unit ? convertUnit(other.value ?? 0, other.unit, unit) : [other?.value ?? 0];
  const sourceValues = candidates.slice(0, 2).flatMap(({ tokens }) => tokens.flatMap(listValues));
  const claimValues = claim.tokens.toSpliced(from, 1).flatMap(listValues);
  const operands = [...claimValues, ...sourceValues].filter((operand) => operand > 1).slice(0, 10);
  // Many small numbers can be computed from a passage, so the claim must show an operand or say that it calculates.
  const isShown = (a: number): boolean =>
    isCopy ? !sourceValues.includes(a) : claimValues.includes(a) || CALCULATION_WORD.test(claim.text);
  const yieldsValue = (a: number, b: number): boolean =>
    [a + b, Math.abs(a - b), Math.abs(a - b) + 1, a * b, a * b + a, a * b + b, a / b, b / a, (100 * a) / b].some(
      (result) => Math.abs(result - value) <= value / 200,
    );
  return operands.some((a, index) => isShown(a) && operands.toSpliced(index, 1).some((b) => yieldsValue(a, b)));
}

const hasDifferenceWording = (text: string, { start, end }: Span): boolean =>
  DIFFERENCE_PREFIX.test(text.slice(Math.max(0, start - 100), start)) ||
  DIFFERENCE_SUFFIX.test(text.slice(end, end + 100));

/** Whether the value is the difference between two values of its unit, in a passage that states no difference itself. */
function isComputedDifference(entity: Entity, { claim, candidates }: AlignedClause): boolean {
  if (!hasDifferenceWording(claim.text, entity)) return false;
  const { value = Number.NaN, unit } = claim.tokens[entity.from]?.numeric ?? {};
  const quantities = candidates.slice(0, 2).flatMap(({ text, tokens }) =>
    tokens
      .filter(({ numeric }) => numeric)
      .slice(0, 10)
      .map((token) => ({ text, token })),
  );
  if (quantities.some(({ text, token }) => hasDifferenceWording(text, token))) return false;
  const operands = quantities.flatMap(({ token: { numeric } }) =>
    numeric?.unit?.key === unit?.key ? (numeric?.value ?? []) : [],
  );
  return operands.some((a) => operands.some((b) => a > b && Math.abs(a - b - value) <= value / 200));
}

/** Whether the value repeats an argument of the claim, as the 5 of "pass `timeoutMs: 5000` to wait 5 seconds". */
export function isArgumentExplanation({ from }: Entity, { tokens, codeSpans }: AlignedClause['claim']): boolean {
  const { value = Number.NaN, unit } = tokens[from]?.numeric ?? {};
  const values = (unit?.factors ?? []).flatMap((factor) => [value * factor, value * factor * 1000]);
  const codeTokens = tokens.toSpliced(from, 1).filter(({ start }) => findEnclosingSpan(codeSpans, start));
  return codeTokens.some(({ numeric }) => values.includes(numeric?.value ?? Number.NaN));
}

/**
 * Whether `entity`, which differs from the source, is the author's own.
 * @param isCopy Whether it replaces the source's entity between copied words. Then only a calculation explains it.
 */
export function isCommentary(entity: Entity, clause: AlignedClause, isCopy: boolean): boolean {
  const { text, codeSpans } = clause.claim;
  const [before, after] = [text.slice(Math.max(0, entity.start - 200), entity.start), text.slice(entity.end)];
  if (entity.family === 'numeric' && (isDerivedValue(entity, clause, isCopy) || isComputedDifference(entity, clause)))
    return true;
  if (isCopy) return false;
  if (entity.family === 'quote') {
    const isShortPhrase = /^[\p{Ll}'-]+(?: [\p{Ll}'-]+){0,2}$|^\p{Lo}{1,6}$/u.test(entity.text);
    const isFigurative = isShortPhrase || /„$|\b(?:such as|for example|e\.g\.),? .$/.test(before);
    return isFigurative && entity.text.length < text.length - 3 && !REPORTING_PREFIX.test(before);
  }
  if (CONVENTIONAL_NAME.test(entity.text)) return true;
  if (CONSTRAINT_WORD.test(before) || /^[^,;]* by default/.test(after)) return false;
  // The 30 of "pass `timeout=30`".
  const code = text.slice(findEnclosingSpan(codeSpans, entity.start)?.start ?? entity.start, entity.start);
  if (entity.family === 'numeric' && /[A-Za-z]/.test(code)) return ADVICE_PHRASE.test(text);
  return COMMENTARY_PREFIX.test(before) && !entity.text.startsWith('-');
}
