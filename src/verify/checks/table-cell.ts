// The rows of a table share all their words, so overlap cannot decide a claim about one cell. Its row and column can.
import type { AlignedClause } from '../evidence/alignment.ts';
import { extractEntities } from '../evidence/entities.ts';
import { createEntityFinder } from '../evidence/occurrences.ts';
import type { IndexedSentence } from '../evidence/sentence-index.ts';
import type { SentenceToken } from '../evidence/tokens.ts';
import type { ClaimFinding } from './check-entity.ts';

/** A claim with one of these states a bound or a calculation, not the value of a cell. */
const DERIVATION =
  /[<>≤≥×]|\b(?:than|by(?! default)|over|under|above|below|least|most|up to|total|sum|times|more|less|fewer|if|when|example|set)\b(?<!(?:test|dev|validation|training) set)/i;
const REFERENCE_PREFIX = /(?:table|figure|section|page|§) ?$/i;

/** Splits the `Header: value | Header: value` text of `row`. A header excludes its remark, as in "Latency (ms)". */
function splitRow({ text, tokens }: IndexedSentence): Record<'header' | 'value', SentenceToken[]>[] {
  const sliceTokens = ([from, to]: [number, number] = [0, 0]): SentenceToken[] =>
    tokens.filter(({ start, term }) => term && from <= start && start < to);
  return [...text.matchAll(/(?:([^|:(]+)(?:\([^|:]*)?: )?([^|]+)/dg)].map(({ indices }) => ({
    header: sliceTokens(indices?.[1]),
    value: sliceTokens(indices?.[2]),
  }));
}

/** Compares the only number of a claim that names one row and one column with the cell at their intersection. */
export function checkTableCell({ claim, candidates, weights }: AlignedClause): ClaimFinding | undefined {
  if (DERIVATION.test(claim.text) || claim.tokens.some(({ negation }) => negation)) return undefined;
  const isNamed = (tokens: SentenceToken[]): boolean =>
    tokens.length > 0 && tokens.every(({ term }) => weights.has(term));
  const namedRows = candidates.flatMap((row) => {
    const cells = row.unit.kind === 'row' ? splitRow(row) : [];
    const labelCell = cells.find(({ value }) => value.some(({ numeric }) => !numeric)) ?? cells[0];
    if (!labelCell || !isNamed(labelCell.value)) return [];
    return { row, label: labelCell.value, cells: cells.filter((cell) => cell !== labelCell && isNamed(cell.header)) };
  });
  // "North East" also names the row "North". Rows with the same label are in other tables, or differ in another column.
  const [best, ...others] = namedRows
    .filter(({ cells }) => cells.length > 0)
    .sort((a, b) => b.label.length - a.label.length);
  const [cell, otherCell] = best?.cells ?? [];
  const [cellValue, otherValue] = cell?.value ?? [];
  if (!best || !cell || otherCell || !cellValue?.numeric || otherValue) return undefined;
  const nameTerms = new Set([...best.label, ...cell.header].map(({ term }) => term));
  if (others.some(({ label }) => label.some(({ term }) => !nameTerms.has(term)))) return undefined;
  const [entity, otherEntity] = extractEntities(claim).filter(
    ({ family, isRequired, from, start }) =>
      family === 'numeric' &&
      isRequired &&
      !nameTerms.has(claim.tokens[from]?.term ?? '') &&
      !REFERENCE_PREFIX.test(claim.text.slice(0, start)),
  );
  if (!entity || otherEntity || claim.tokens[entity.from]?.numeric?.kind === 'date') return undefined;
  const findValue = createEntityFinder(entity, claim);
  const isInCell = [best, ...others.filter(({ label }) => label.length === best.label.length)].some(({ row, cells }) =>
    findValue(row).some(({ from }) => cells.some(({ value }) => value.some((token) => token === row.tokens[from]))),
  );
  const isInProse = candidates.some(
    (sentence) =>
      !['row', 'heading'].includes(sentence.unit.kind) &&
      best.label.every(({ term }) => sentence.terms.has(term)) &&
      findValue(sentence).length > 0,
  );
  if (isInCell || isInProse) return undefined;
  const found =
    /[-−$€£¥₹]?$/.exec(best.row.text.slice(0, cellValue.start)) + best.row.text.slice(cellValue.start, cellValue.end);
  const message = `The number "${entity.text}" differs from the source.`;
  return { verdict: 'mismatch', kind: 'number', claimed: entity.text, found, message, conflictingSentence: best.row };
}
