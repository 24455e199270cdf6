import { unescape as percentDecode } from 'node:querystring';
import type { TextPage } from '../text/pagination.ts';
import { buildOutlineEntries, toAlphanumericKey } from '../text/sections.ts';

const MAX_HEADINGS = 12;
/** Unrelated words share a trigram by chance. */
const MIN_SIMILARITY = 0.2;

function collectTrigrams(text: string): Set<string> {
  const key = ` ${toAlphanumericKey(text)} `;
  return new Set(Array.from({ length: key.length - 2 }, (_, index) => key.slice(index, index + 3)));
}

/**
 * Lists the headings most similar to `fragment`, followed by the highest-level ones, with their page numbers.
 * Returns '' for a document with no heading besides its title.
 */
export function formatNearestHeadings(markdown: string, fragment: string, pages: TextPage[]): string {
  const fragmentTrigrams = collectTrigrams(percentDecode(fragment).slice(0, 200));
  const entries = buildOutlineEntries(markdown, pages).map((entry) => {
    const trigrams = collectTrigrams(entry.title);
    // The Dice coefficient, weighted toward the fragment, which often is only the name in a long signature.
    const similarity =
      trigrams.intersection(fragmentTrigrams).size / (0.8 * fragmentTrigrams.size + 0.2 * trigrams.size || 1);
    return { ...entry, similarity: similarity < MIN_SIMILARITY ? 0 : similarity };
  });
  if (entries.length < 2) return '';
  return entries
    .sort((a, b) => b.similarity - a.similarity || a.level - b.level)
    .slice(0, MAX_HEADINGS)
    .map(({ title, page }) => `- ${title} (page ${page})`)
    .join('\n');
}
