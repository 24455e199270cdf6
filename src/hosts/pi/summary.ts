import type { FetchedPage } from '../../fetch/types.ts';
import type { SearchResult } from '../../search/types.ts';
import type { VerifyResult } from '../../verify/types.ts';

export interface ResultSummary {
  badge: string;
  isSuccess: boolean;
  labels: (string | false | null | undefined)[];
}

const abbreviateCount = (count: number): string => (count < 1000 ? `${count}` : `${(count / 1000).toFixed(1)}k`);
const formatCharCounts = (...chars: number[]): string => `${chars.map(abbreviateCount).join(' of ')} chars`;
const formatCount = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

/**
 * Builds the header line of a result. Returns undefined if the result has only a message.
 * @param details May come from a saved session in which another extension had the same tool name.
 */
export function summarizeResult(command: string, details: object, text: string): ResultSummary | undefined {
  const { status, cached, claims } = details as Partial<VerifyResult>;
  if (claims?.length) {
    const failedCount = claims.filter((claim) => claim.failed).length;
    const labels = [formatCount(claims.length, 'claim'), failedCount > 0 && `${failedCount} failed`];
    return { badge: status === 'found' ? 'verified' : 'not verified', isSuccess: status === 'found', labels };
  }
  if (!status) return { badge: 'done', isSuccess: true, labels: [formatCharCounts(text.length)] };
  if (status !== 'found') return undefined;
  if (command === 'search') {
    const { results } = details as SearchResult;
    const labels = [formatCount(results.length, 'result'), formatCharCounts(text.length), cached && 'cached'];
    return { badge: results[0]?.provider ?? command, isSuccess: true, labels };
  }
  const { via, id, title, page, pages, passages, matches, totalChars, content } = details as FetchedPage & {
    content: string;
  };
  const labels = [
    pages > 1 || passages?.complete === false
      ? formatCharCounts(content.length, totalChars)
      : formatCharCounts(content.length),
    pages > 1 && `page ${page}/${pages}`,
    passages?.complete === false && 'passages',
    matches && `${matches.count} found`,
    cached && 'cached',
    id,
    title?.slice(0, 60),
  ];
  return { badge: via, isSuccess: true, labels };
}
