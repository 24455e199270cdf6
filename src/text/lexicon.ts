import lexicon from './lexicon-weights.json' with { type: 'json' };

/** English stems by descending frequency, and their semantic neighbors. Built by eval/passages; parsed on first use. */
let parsedLexicon: { stems: string[]; related: string[] } | undefined;

export interface LexiconEntry {
  /** From 0 for the most frequent stem to 1 for a stem that is not in the lexicon. */
  rarity: number;
  /** Semantically related stems, with a similarity from 0 to 1. */
  related: [stem: string, similarity: number][];
}

export function getLexiconEntry(stem: string): LexiconEntry {
  parsedLexicon ??= { stems: lexicon.stems.split(' '), related: lexicon.related.split(' ') };
  const { stems, related } = parsedLexicon;
  const rank = stems.indexOf(stem);
  if (rank < 0) return { rarity: 1, related: [] };
  // Each neighbor is three base-36 digits: its rank times 4, plus a similarity level from 0 to 3.
  const codes = (related[rank]?.match(/.../g) ?? []).map((code) => Number.parseInt(code, 36));
  return {
    rarity: Math.log1p(rank / 50) / Math.log1p(stems.length / 25),
    related: codes.map((code) => [stems[code >> 2] ?? '', ((code & 3) + 1) / 4]),
  };
}
