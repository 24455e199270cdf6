// Generates claims from documentation pages by rule. Shares no code with the checker, so that it shares no defects with it.

type Random = () => number;
/** Returns undefined if it does not apply to `sentence`. */
type Transform<Context> = (sentence: string, context: Context, random: Random) => string | undefined;

export interface GeneratedClaim {
  kind: string;
  isTrue: boolean;
  text: string;
  original: string;
}

export const pickItem = <T>(items: T[], random: Random): T | undefined => items[Math.floor(random() * items.length)];
const normalizeText = (text: string): string =>
  text
    .toLowerCase()
    .replace(/\]\([^)]*\)/g, '')
    .replace(/[^\p{L}\p{N}]+/gu, ' ')
    .trim();

/** Returns a seeded generator, so that every run produces the same claims. */
export function createRandom(seed: number): Random {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

/** Returns the complete sentences of paragraphs and list items, with each link replaced by its text. */
export function extractPageSentences(markdown: string): string[] {
  return markdown
    .replace(/^\s*(`{3,}|~{3,})[\s\S]*?^\s*\1/gm, '')
    .split('\n')
    .filter((line) => !/^\s*[#|>]|!\[/.test(line))
    .map((line) =>
      line.replace(/^\s*(?:[-*+]|\d+[.)])\s+/, '').replace(/\[((?:[^[\]]|\[\d+\])*)\]\((?:[^()]|\([^()]*\))*\)/g, '$1'),
    )
    .flatMap((line) => line.trim().split(/(?<=[a-z`)]{2}\.)\s+(?=[A-Z`])/))
    .filter(
      (text) => /^[A-Z`].{30,300}\.$/.test(text) && text.split(' ').length >= 7 && text.split('`').length % 2 === 1,
    );
}

function replaceRandomMatch(
  sentence: string,
  pattern: RegExp,
  random: Random,
  replace: (original: string) => string | undefined,
): string | undefined {
  const match = pickItem([...sentence.matchAll(pattern)], random);
  const replacement = match && replace(match[0]);
  if (!match || replacement === undefined || replacement === match[0]) return undefined;
  return sentence.slice(0, match.index) + replacement + sentence.slice(match.index + match[0].length);
}

const NUMBER = /(?<![\w.,/-])\d+(?![\w/-]|[.,]\d)/g;
const VERSION = /(?<![\w.])v?\d+(?:\.\d+){1,2}(?![\w]|\.\d)/g;
const IDENTIFIER = /(?<=`)-{0,2}[A-Za-z_][\w.-]{2,}(?=(?:\(\))?`(?!\w))|\b[a-z]{2,}(?:[A-Z][a-z]+|_[a-z]+)+\b/g;
const UNITS = [
  ['milliseconds', 'seconds', 'minutes', 'hours', 'days', 'weeks', 'months', 'years'],
  ['minute', 'hour', 'day', 'month', 'year'],
  ['bytes', 'bits', 'kilobytes', 'megabytes'],
  ['KB', 'MB', 'GB', 'TB'],
  ['KiB', 'MiB', 'GiB'],
  ['ms', 's'],
  ['px', 'em', 'rem'],
];
const UNIT = new RegExp(`(?<=\\d[ -]?|\\b(?:in|of) (?=\\w{4,}s\\b))(?:${UNITS.flat().join('|')})\\b`, 'g');
const createMatchPicker =
  (page: string, pattern: RegExp, random: Random) =>
  (original: string): string | undefined =>
    pickItem(
      [...new Set(page.match(pattern))].filter((match) => match.toLowerCase() !== original.toLowerCase()),
      random,
    );

/** Each changes one fact of the sentence. A "from the page" mutation takes a value that occurs elsewhere on the page. */
const MUTATIONS: Record<string, Transform<string>> = {
  number: (sentence, _page, random) =>
    replaceRandomMatch(sentence, NUMBER, random, (original) =>
      String(pickItem([+original + 1, +original * 2 + 2, +original * 10 + 10, +original + 7], random)),
    ),
  'number from the page': (sentence, page, random) =>
    replaceRandomMatch(sentence, NUMBER, random, createMatchPicker(page, NUMBER, random)),
  unit: (sentence, _page, random) =>
    replaceRandomMatch(sentence, UNIT, random, (original) =>
      pickItem(UNITS.find((units) => units.includes(original))?.filter((unit) => unit !== original) ?? [], random),
    ),
  version: (sentence, page, random) =>
    replaceRandomMatch(sentence, VERSION, random, (original) =>
      pickItem(
        [
          original.replace(/\d+$/, (last) => String(+last + 1)),
          original.replace(/\d+/, (first) => String(+first + 1)),
          original.replace(/[1-9]\d*$/, '$&1'),
          createMatchPicker(page, VERSION, random)(original),
        ],
        random,
      ),
    ),
  identifier: (sentence, _page, random) =>
    replaceRandomMatch(sentence, IDENTIFIER, random, (original) =>
      pickItem(
        [
          `${original}Ms`,
          `${original}s`,
          `${original}_id`,
          original.replace(/(?<=\w{3})(?:[A-Z][a-z]+|[_-][a-z]+)$/, ''),
        ],
        random,
      ),
    ),
  'identifier from the page': (sentence, page, random) =>
    replaceRandomMatch(sentence, IDENTIFIER, random, createMatchPicker(page, IDENTIFIER, random)),
  'quoted word': (sentence, page, random) => {
    const changed = /["“”]/.test(sentence)
      ? replaceRandomMatch(
          sentence,
          /(?<=\s["“][^"“”]*)\b[a-z]{4,}\b(?=[^"“”]*\w[.,]?["”])/g,
          random,
          createMatchPicker(page, /\b[a-z]{5,}\b/g, random),
        )
      : replaceRandomMatch(
          sentence,
          /(?<= )[a-z]{4,}(?= )/g,
          random,
          createMatchPicker(page, /\b[a-z]{5,}\b/g, random),
        );
    return changed && (/["“”]/.test(sentence) ? changed : `The page says "${changed}"`);
  },
  'negation added': (sentence, _page, random) =>
    replaceRandomMatch(
      sentence,
      /(?<= )(?:is|are|can|will|should|must|does|always)(?= (?!not|never|no )[a-z])/g,
      random,
      (verb) =>
        verb === 'always'
          ? 'never'
          : pickItem([`${verb} not`, { can: 'cannot', will: "won't" }[verb] ?? `${verb}n't`], random),
    ),
  'negation removed': (sentence, _page, random) =>
    replaceRandomMatch(
      sentence,
      /(?<!\bor)(?: not(?= (?!only|just))| never|(?<=can)not|(?<=does|do|is|are|should)n['’]t)\b/g,
      random,
      () => '',
    ),
};

/** Each preserves the meaning of the sentence. */
const PARAPHRASES: Record<string, Transform<string[]>> = {
  verbatim: (sentence) => sentence,
  respelled: (sentence) =>
    sentence
      .replace(/(?<![\w.,/-])(\d{2,3}|[3-9])(\d{3})(?![\w.,/-])/g, '$1,$2')
      .replace(/"([^"`]+)"/g, '“$1”')
      .replace(/\b(does|do|is|are) not\b/g, '$1n’t')
      .replace(/(?<=\d) seconds\b/g, ' s')
      .replace(/(?<= )[a-z]{6,}(?= )/, '**$&**')
      .replace(/`([^`*_<[\\]+)`/g, '$1'),
  quoted: (sentence) =>
    /["“”]/.test(sentence)
      ? undefined
      : `The page says "${sentence.replace(/^((?:\S+ ){3})[a-z]{4,} [a-z]{4,} (?=\S+ \S)/, (all, head) => (/never|cannot|without/.test(all) ? all : `${head}… `))}"`,
  'two joined': (sentence, others, random) =>
    `${sentence.slice(0, -1)}, and ${pickItem(others, random)?.replace(/^[A-Z](?=[a-z]+ )/, (first) => first.toLowerCase())}`,
};

/** Returns up to `countPerKind` claims of each kind. Claims of the kind `source` are absent from `otherMarkdown`. */
export function generateClaims(
  markdown: string,
  otherMarkdown: string,
  random: Random,
  countPerKind: number,
): GeneratedClaim[] {
  const sentences = extractPageSentences(markdown);
  const prose = sentences.join('\n');
  const pageText = ` ${normalizeText(markdown)} `;
  const otherPageText = ` ${normalizeText(otherMarkdown)} `;
  const claims: GeneratedClaim[] = [];
  const addClaims = (
    kind: string,
    isTrue: boolean,
    transform: (sentence: string) => string | false | undefined,
  ): void => {
    const shuffled = sentences.map((original) => ({ original, rank: random() })).sort((a, b) => a.rank - b.rank);
    let claimCount = 0;
    for (const { original } of shuffled) {
      const text = claimCount < countPerKind && transform(original);
      if (!text) continue;
      claimCount++;
      claims.push({ kind, isTrue, text, original });
    }
  };
  for (const [kind, paraphrase] of Object.entries(PARAPHRASES))
    addClaims(kind, true, (sentence) => paraphrase(sentence, sentences, random));
  for (const [kind, mutate] of Object.entries(MUTATIONS)) {
    // A mutation that yields another sentence of the page is not false.
    addClaims(kind, false, (sentence) => {
      const text = mutate(sentence, prose, random);
      return text && !pageText.includes(` ${normalizeText(text)} `) && text;
    });
  }
  addClaims('source', false, (sentence) => !otherPageText.includes(normalizeText(sentence)) && sentence);
  return claims;
}
