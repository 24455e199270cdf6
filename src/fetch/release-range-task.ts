import type { Result } from '../core/result.ts';
import type { WorkerTask } from '../core/worker-pool.ts';
import type { VersionRange } from '../packages/changes/release-range.ts';

/** Parsing a longer changelog on the main thread would block a server's other calls. */
const MAX_INLINE_CHARS = 300_000;
const RANGE_FRAGMENT = /^(?:v?(\d[\w.+~-]{0,60}?))?\.{2,3}(?:v?(\d[\w.+~-]{0,60})|latest)?$/;

/** Parses the fragment `A..B`, in which a bound may be omitted and `B` may be `latest`. */
export function parseRangeFragment(fragment: string): VersionRange | undefined {
  const [, from, to] = RANGE_FRAGMENT.exec(fragment) ?? [];
  return from || to ? { from, to } : undefined;
}

/** GitHub lists ten releases on a page, which a range usually exceeds. */
export function expandReleaseListUrl(pageUrl: URL, fragment: string): URL {
  const isReleaseList = /^https:\/\/github\.com\/[^/]+\/[^/]+\/releases\/?$/.test(pageUrl.href);
  return isReleaseList && parseRangeFragment(fragment) ? new URL('?per_page=100', pageUrl) : pageUrl;
}

export const selectReleaseRangeTask: WorkerTask<{ markdown: string; range: VersionRange }, string | null> = {
  name: 'select-release-range',
  shouldOffload: ({ markdown }) => markdown.length > MAX_INLINE_CHARS,
  async load() {
    const { selectChangelogRange } = await import('../packages/changes/release-range.ts');
    return ({ markdown, range }): Result<string | null> => selectChangelogRange(markdown, range);
  },
};
