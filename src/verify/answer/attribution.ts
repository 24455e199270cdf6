export const REPORTING_VERB =
  '(?:says?|states?|notes?|reports?|explains?|confirms?|shows?|mentions?|warns?|writes?|describes?|puts it)';
const SOURCE_NOUN =
  '(?:docs?|documentation|page|source|article|section|guide|readme|changelog|manual|reference|spec|specification|paper|post|authors?|release notes)';
/** Phrases such as "according to the docs", which refer to the source and so do not occur in it. */
const ATTRIBUTION_PHRASE = new RegExp(
  `^(?:(?:according to|as per|per|based on|as (?:\\w+ed|shown) (?:in|by|on))\\b[^,:\\d"“]{0,60}[,:]|(?:as )?(?:the|its|their|this) (?:[\\w.'’-]+ ){0,3}?${SOURCE_NOUN} (?:also )?${REPORTING_VERB}(?: that\\b|[,:])?)|,? (?:according to|per) the (?:[\\w.'’-]+ ){0,3}?${SOURCE_NOUN}(?=\\W*$)`,
  'gi',
);
/** Matches every claim that `ATTRIBUTION_PHRASE` does, which takes several milliseconds to compile. */
const ATTRIBUTION_KEYWORD = new RegExp(`^(?:as|per|based)\\b|according to|per the | ${REPORTING_VERB}`, 'i');
/** Phrases such as "Yes," and "TL;DR:", which are not part of the claim. */
const OPENING_PHRASE =
  /^(?:(?:yes|no)(?:,| [—–-])|in short,|[*_]{0,2}(?:tl;dr|(?:short )?answer|summary|fix|bottom line)(?::[*_]{0,2}|[*_]{2}:))\s*/i;
const ATTRIBUTED_CODE_INTRODUCTION = new RegExp(
  `\\b(?:${SOURCE_NOUN}(?:['’]s?)? (?:own |also )?(?:${REPORTING_VERB}|gives?|has|have|provides?|example|uses?)|\\w+['’]s (?:own )?example|(?:from|in) the (?:\\S+ ){0,2}${SOURCE_NOUN}|verbatim|official example)\\b`,
  'i',
);
const ADAPTED_CODE_INTRODUCTION =
  /\b(?:adapt|based on|your|you(?:'d| could| might| would)|I |my |something like|sketch|for instance|for example|e\.g\.|could look|might look|rais|lower|increas|instead|custom)/i;

const MENTION_VERB =
  '(?:mention|say|said|state|list|specif|document|cover|give|describ|discuss|explain|show|name|refer)';
const ABSENCE_PHRASE = new RegExp(
  [
    `\\b(?:${SOURCE_NOUN}s?|it|they)(?: \\S+){0,2}? (?:do(?:es)?(?: not|n['’]t)|never|makes? no) (?:\\w+ly )?${MENTION_VERB}`,
    `\\b${SOURCE_NOUN}s? (?:${MENTION_VERB}\\w* (?:no|nothing)|(?:has|have|contains?) (?:no|nothing)|(?:is|are) silent)\\b`,
    `\\b(?:I|we) (?:(?:could|did|can)(?: ?not|n?['’]t) (?:find|see)|(?:found|see) no)\\b|\\bno mention\\b|^there(?: is|['’]s) no `,
    `(?:\\bnot|n['’]t|\\bnever|\\bnowhere|^(?:no|nothing|neither) .{1,80}) (?:mentioned|documented|listed|described|covered|stated)\\b`,
    `(?:\\bnot|n['’]t) (?:appear |found )?(?:anywhere )?(?:in|on) (?:the|this|that) (?:\\S+ ){0,2}${SOURCE_NOUN}|^nothing (?:in|on) `,
  ].join('|'),
  'i',
);

/** Returns the clauses of `claim` that state what the source lacks: "The docs do not mention `x`". */
export function findAbsenceText(claim: string): string {
  const clauses = claim.split(/[;:—] |,? (?:but|because|although|so) /);
  return clauses.filter((clause) => ABSENCE_PHRASE.test(clause)).join(' ');
}

/** Who wrote a code block, according to the sentence that introduces it. */
export type CodeOrigin = 'source' | 'author' | 'unspecified';

export function inferCodeOrigin(introduction: string): CodeOrigin {
  if (/^\W*(?:an? |code )?(?:example|usage|sample|snippet)\W*$/i.test(introduction)) return 'source';
  if (ATTRIBUTED_CODE_INTRODUCTION.test(introduction) && !/adapt|based on/i.test(introduction)) return 'source';
  return ADAPTED_CODE_INTRODUCTION.test(introduction) ? 'author' : 'unspecified';
}

const removeAttributionPhrases = (text: string): string =>
  ATTRIBUTION_KEYWORD.test(text) ? text.replace(ATTRIBUTION_PHRASE, '') : text;

/** Whether `claim` starts or ends with a phrase that attributes all of it to the source. */
export function isAttributedToSource(claim: string): boolean {
  const text = claim.replace(OPENING_PHRASE, '');
  return removeAttributionPhrases(text) !== text;
}

export const stripAttribution = (claim: string): string =>
  removeAttributionPhrases(claim.replace(OPENING_PHRASE, '')).trim() || claim;
