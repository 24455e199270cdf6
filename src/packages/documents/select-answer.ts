import { excerptSection, rankSections } from '../../passages/rank-sections.ts';
import { expandPhrases } from '../../passages/ranking/everyday-words.ts';
import type { ShortlistedSection } from '../../passages/ranking/shortlist-sections.ts';
import { formatCodeBlock } from '../../text/fenced-code.ts';
import { demoteHeadings } from '../../text/sections.ts';
import { findLimitOffset, subtractFromLimit, type TextLimit } from '../../text/truncate.ts';
import type { PackageSection } from './index-files.ts';

export interface Answer {
  markdown: string;
  /** The query words that occur nowhere in the package. */
  missing: string[];
  /** The largest fraction of the query that one passage contains. */
  coverage: number;
  sections: PackageSection[];
}

/** A section with a lower score, relative to the best, is not worth its characters. */
const MIN_RELATIVE_SCORE = 0.25;
/** The fractions of the limit that the first passage and a later one may use. Many short passages answer more than a few long ones. */
const FIRST_PASSAGE_FRACTION = 0.27;
const PASSAGE_FRACTION = 0.15;
const MIN_PASSAGE_FRACTION = 0.08;
/** Applies if the query contains the section's own name as a word. */
const NAMED_SECTION_BOOST = 1.15;
/** Applies to a table of contents, a list of sponsors or a row of badges, in which links take this fraction of the text. */
const LINK_LIST = { penalty: 0.6, minFraction: 0.5 };
const LINK_MARKUP = /\]\([^()]*\)|^\[[^\]\n]+\]: .*|https?:\S+|<[^<>]+>/gm;
/** Applies to a declaration that one of this many best sections refers to, as in "see `Rng::gen_range`". */
const CROSS_REFERENCE = { boost: 1.25, sectionCount: 5 };
/** A name in code, of which the group is the last part. */
const CODE_NAME = /`(?:[\w.:]*[.:])?(\w+)(?:\(\))?`/g;
const SIBLING_PENALTY = 0.9;
const SAME_NAME_PENALTY = 0.7;
/** A paragraph that two files share is shown once, which leaves room for those in which they disagree. */
const LONG_LINE = /^\S.{150,}/gm;
const MIN_EXCERPT_CHARS = 160;
/** A passage is a duplicate if this fraction of its word pairs has been shown, as when a README repeats a doc comment. */
const MAX_REPEATED_FRACTION = 0.8;
/** The number of sections to rank is one for this many characters of the limit. */
const CHARS_PER_CANDIDATE = 150;

export function formatSectionHeading({ path, line, label, isFromRepository }: PackageSection): string {
  return `## ${path}:${line}${isFromRepository ? ' (repository)' : ''}${label && ` · ${label}`}`;
}

/** Nests the excerpt's headings under its own, and removes the blank lines of gaps and of hidden text. */
const compactExcerpt = (excerpt: string): string =>
  demoteHeadings(2, excerpt)
    .replace(/\n{4,}/g, '\n\n')
    .replace(/\n\n\[…\](?:\n(?=\n)|$)/g, '\n[…]');

function listWordPairs(text: string): string[] {
  const words = text.toLowerCase().match(/[\p{L}\d]+/gu) ?? [];
  return words.slice(1).map((word, index) => `${words[index]} ${word}`);
}

/** Adjusts the scores by each section's name, its links and the references to it. The best score remains 1. */
function adjustRanking(
  ranked: ShortlistedSection<PackageSection>[],
  query: string,
): ShortlistedSection<PackageSection>[] {
  const queryWords = new Set(query.match(/\w+/g));
  const referencedNames = new Set(
    ranked
      .slice(0, CROSS_REFERENCE.sectionCount)
      .flatMap(({ section: { label, text, signatureChars } }) =>
        [...text.slice(signatureChars).matchAll(CODE_NAME)].flatMap(([, name = '']) =>
          label.includes(name) ? [] : name,
        ),
      ),
  );
  const adjusted = ranked
    .map((entry) => {
      const { kind, label, text } = entry.section;
      const name =
        label
          .split(kind === 'prose' ? ' › ' : '.')
          .at(-1)
          ?.replace(/\(.*/, '') ?? '';
      const isLinkList =
        kind === 'prose' && text.replace(LINK_MARKUP, '').length < text.length * (1 - LINK_LIST.minFraction);
      const factor =
        (queryWords.has(name) ? NAMED_SECTION_BOOST : 1) *
        (kind === 'declaration' && referencedNames.has(name) ? CROSS_REFERENCE.boost : 1) *
        (isLinkList ? LINK_LIST.penalty : 1);
      return { ...entry, score: entry.score * factor };
    })
    .sort((a, b) => b.score - a.score);
  const bestScore = adjusted[0]?.score || 1;
  return adjusted.map((entry) => ({ ...entry, score: entry.score / bestScore }));
}

/** Separates the signature, which is shown whole, from the text to excerpt. Source code that fits stays one block. */
function splitSignature(
  { text, signatureChars, signatureLineCount }: PackageSection,
  maxChars: number,
): [string, string] {
  if (!signatureLineCount || text.length <= maxChars)
    return [text.slice(0, signatureChars), text.slice(signatureChars)];
  const [openingFence = '', ...lines] = text.split('\n').slice(0, -1);
  const language = openingFence.replaceAll('`', '');
  const formatLines = (start: number, end?: number): string =>
    formatCodeBlock(lines.slice(start, end).join('\n'), language);
  return [`${formatLines(0, signatureLineCount)}\n`, formatLines(signatureLineCount)];
}

/** Lowers each section's score for every better one about the same name or under the same heading. */
function diversifyRanking(ranked: ShortlistedSection<PackageSection>[]): ShortlistedSection<PackageSection>[] {
  const counts = new Map<string, number>();
  const countPrevious = (key: string): number => {
    const count = counts.get(key) ?? 0;
    counts.set(key, count + 1);
    return count;
  };
  return ranked
    .map((entry) => {
      const { kind, path, label } = entry.section;
      const penalty =
        kind === 'prose'
          ? SIBLING_PENALTY ** countPrevious(`${path} ${label.replace(/ › [^›]*$/, '')}`)
          : SAME_NAME_PENALTY ** countPrevious(`${kind} ${label.split('.').at(-1) || path}`);
      return { ...entry, score: entry.score * penalty };
    })
    .sort((a, b) => b.score - a.score);
}

/** Returns the passages that best answer `query`, best first, each under its file and line. Null if nothing matches. */
export function selectAnswer(
  allSections: PackageSection[],
  query: string,
  packageName: string,
  limit: TextLimit,
): Answer | null {
  const count = Math.ceil(limit.chars / CHARS_PER_CANDIDATE);
  const expandedQuery = expandPhrases(query);
  const technicalTerms = expandedQuery.slice(query.length).match(/\w+/g) ?? [];
  const ranking = rankSections(allSections, expandedQuery, { topic: packageName.split(/[/:](?!v\d+$)/).at(-1), count });
  if (!ranking) return null;
  const missing = ranking.missing.filter((word) => query.includes(word));
  const answer: Answer = { markdown: '', missing, coverage: 0, sections: [] };
  const shownPairs = new Set<string>();
  for (const { section, score, coverage } of diversifyRanking(adjustRanking(ranking.sections, query))) {
    if (score < MIN_RELATIVE_SCORE) break;
    const isFirst = answer.sections.length === 0;
    const passageChars =
      limit.chars * (isFirst ? FIRST_PASSAGE_FRACTION : Math.max(MIN_PASSAGE_FRACTION, PASSAGE_FRACTION * score ** 2));
    const [signature, body] = splitSignature(section, passageChars);
    const isSignatureShown =
      section.kind === 'source' &&
      answer.sections.some(({ path, line }) => path === section.path && line === section.line);
    const head = `${formatSectionHeading(section)}\n${isSignatureShown ? '' : signature}`;
    const remainingLimit = subtractFromLimit(limit, answer.markdown);
    const maxChars = Math.min(remainingLimit.chars - head.length - 2, passageChars);
    const newText = body.replace(LONG_LINE, (line) => (answer.markdown.includes(line) ? '[…]' : line));
    if (!isFirst && maxChars < Math.min(body.length, MIN_EXCERPT_CHARS)) continue;
    // A technical term is a guess, so it selects sentences only in a section that is named after it.
    const labelTerms = technicalTerms.filter((term) => section.label.toLowerCase().includes(term));
    const excerpt = excerptSection(newText, [query, ...labelTerms].join(' '), maxChars);
    const pairs = listWordPairs(excerpt || section.text);
    const isRepeated = pairs.filter((pair) => shownPairs.has(pair)).length > pairs.length * MAX_REPEATED_FRACTION;
    const passage = `${(head + compactExcerpt(excerpt)).trimEnd()}\n\n`;
    const limitOffset = findLimitOffset(passage, 0, remainingLimit);
    if (!isFirst && (isRepeated || limitOffset < passage.length || (body && !excerpt))) continue;
    for (const pair of pairs) shownPairs.add(pair);
    answer.markdown += passage.slice(0, limitOffset);
    answer.coverage = Math.max(answer.coverage, coverage);
    answer.sections.push(section);
  }
  return answer;
}
