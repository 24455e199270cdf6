import { toSingleLine } from '../text/truncate.ts';
import type { CitationMarker } from './answer/citation-markers.ts';
import { resolveTargetId } from './answer/citation-syntax.ts';
import type { Claim } from './answer/parse-claims.ts';
import type { ClaimResult } from './check-answer.ts';
import { getVersionUrl, isLoadedSource, type SourceLookup } from './loaded-source.ts';

/** Text after which a link needs no parentheses. */
const STANDALONE_LINK_PREFIX = /(?:^|[(:|\n]|\n[-*] |\b(?:to|see|per|in|from))\s*$/i;

/**
 * Returns `answer` with a link in place of each source id. Unknown ids are left unchanged, and only supported and
 * unconfirmed claims link to a passage.
 * @param results One element per element of `claims`.
 */
export function replaceIdsWithLinks(
  answer: string,
  claims: Claim[],
  results: (ClaimResult | undefined)[],
  lookups: Map<string, SourceLookup>,
): string {
  const formatMarker = (marker: CitationMarker, claimIndex: number): string => {
    const sources = [...new Set(marker.targets.map(resolveTargetId))].map((id) => lookups.get(id));
    if (!sources.every(isLoadedSource)) return answer.slice(marker.start, marker.end);
    const before = answer.slice(Math.max(0, marker.start - 16), marker.start);
    const isInComment = claims[claimIndex]?.form === 'code' && /(?:\/\/|#|--)[^\n]*$/.test(before);
    const links = sources.map((source) => {
      const { id, url, versions } = source;
      // A title is untrusted text, so it must not become markup.
      if (!url) return toSingleLine(versions[0]?.title ?? id).replace(/[\\`*_[\]<>|]/g, '\\$&');
      const passageUrl = results[claimIndex]?.passageUrls?.get(id) ?? getVersionUrl(source, versions[0]) ?? url;
      const destination = passageUrl.replaceAll('(', '%28').replaceAll(')', '%29').replaceAll('|', '%7C');
      if (isInComment) return destination;
      return `[${marker.linkText || new URL(url).hostname.replace(/^www\./, '')}](${destination})`;
    });
    const isStandalone = isInComment || marker.linkText || STANDALONE_LINK_PREFIX.test(before);
    return isStandalone ? links.join(', ') : `${/\s$/.test(before) ? '' : ' '}(${links.join(', ')})`;
  };
  const idMarkers = claims.flatMap(({ markers }, claimIndex) =>
    markers.filter(({ hasIds }) => hasIds).map((marker) => ({ marker, claimIndex })),
  );
  let linkedAnswer = '';
  let offset = 0;
  for (const { marker, claimIndex } of idMarkers.sort((a, b) => a.marker.start - b.marker.start)) {
    linkedAnswer += answer.slice(offset, marker.start) + formatMarker(marker, claimIndex);
    offset = marker.end;
  }
  return linkedAnswer + answer.slice(offset);
}
