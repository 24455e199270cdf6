import { hasMissingContent, type Notice } from '../../core/notice.ts';
import { encodeLinks } from '../../fetch/links/link-codes.ts';
import type { FetchedPage, FetchResult } from '../../fetch/types.ts';
import { truncateBytes } from '../../text/truncate.ts';
import type { ArgumentFormatter, TextMemoizer } from '../tool.ts';
import { formatCacheAge, formatOptionalDate, formatProblem, wrapUntrustedText } from '../untrusted-text.ts';

/** Less omitted boilerplate than this is not reported. */
const MIN_REPORTED_OMITTED_CHARS = 200;

const MAX_NOTICE_URLS = 5;

const LINK_CODE_HINT = "To follow a link, fetch this page's URL or id with the link's #~code appended.";

const VIEW_LABELS = {
  main: '',
  whole: '',
  outline: 'Outline. For one section, add # and its heading to the URL.',
  links: 'Links.',
};

const formatCount = (count: number, singular: string, plural = `${singular}s`): string =>
  `${count} ${count === 1 ? singular : plural}`;

const formatArchiveNotice = (archivedAt: string | null | undefined): string | null | undefined =>
  archivedAt && `This is an archived copy from ${archivedAt.slice(0, 10)}, not the live page.`;

/** States the age of a cached page and, once it may matter, how to get the current one. */
function formatCacheNotice(ageSeconds: number | undefined, formatArgument: ArgumentFormatter): string | undefined {
  if (ageSeconds === undefined) return undefined;
  const refreshHint = ageSeconds < 60 ? '' : `; ${formatArgument('noCache', true)} downloads it again`;
  return `Cached ${formatCacheAge(ageSeconds)}${refreshHint}.`;
}

const formatNoticeUrls = (notices: Notice[]): string[] =>
  notices
    .flatMap(({ urls = [] }) => urls)
    .slice(0, MAX_NOTICE_URLS)
    .map((url) => `More at: ${truncateBytes(url, 300)}`);

const isRedirected = (url: string, finalUrl: string): boolean => finalUrl.split('#')[0] !== url.split('#')[0];

/** States which part of the document the result contains, and which arguments return the remainder. */
function describeCoverage(result: FetchedPage, formatArgument: ArgumentFormatter): string {
  const { view, page, pages: pageCount, totalChars, offset, markdown, passages, matches } = result;
  if (result.complete) return 'Complete.';
  if (result.isHeadingSuggestion)
    return `No section has that #fragment; these headings are the nearest. Replace it with one, or leave it out for the whole page (${totalChars} characters).`;
  if (passages?.complete) return 'Incomplete.';
  if (passages && result.package && !result.url.includes('#'))
    return `Best passages first; […] marks a gap. To read on, add a heading's #PATH:LINE to the URL.`;
  const inexactSuffix = matches?.exact ? '' : ' if case and markup are ignored, none exact';
  const sentences = [
    VIEW_LABELS[view],
    offset && `From character ${offset}.`,
    matches && `${formatCount(matches.count, 'match', 'matches')}${inexactSuffix}.`,
    passages && `Passages for the query: ${markdown.length} of ${totalChars} characters.`,
    passages && `[…] marks a gap; for the rest, leave out the query (${formatCount(passages.documentPages, 'page')}).`,
    passages?.hasMore && `${formatArgument('size', 'm')} gives more passages.`,
  ].filter(Boolean);
  const isUnfiltered = sentences.length === 0;
  const totalSuffix = matches ? '' : ` (${totalChars} characters in all)`;
  if (pageCount > 1) sentences.push(`Page ${page} of ${pageCount}${totalSuffix}.`);
  const queryHint = isUnfiltered && page === 1 ? `, or ask with ${formatArgument('query', 'QUESTION')}` : '';
  if (page < pageCount) sentences.push(`Read on with ${formatArgument('page', page + 1)}${queryHint}.`);
  if (hasMissingContent(result.notices)) sentences.push('Incomplete.');
  return sentences.join(' ');
}

/** Lists the ways in which the text differs from the live, complete page that the caller requested. */
function listNotices(result: FetchedPage, formatArgument: ArgumentFormatter): string[] {
  const { view, page, pages: pageCount, section, archivedAt, omittedChars, passages, matches } = result;
  const isFirstOrLastPage = page === 1 || page === pageCount;
  const missingTerms = truncateBytes(passages?.missing.join(', ') ?? '', 100);
  const isUnfiltered = (!passages || passages.complete) && !matches;
  const hasOmittedText = view === 'main' && !section && omittedChars > 0;
  // A term that the main content lacks may be in the boilerplate, however short that is.
  const shouldReportOmission =
    hasOmittedText &&
    (missingTerms || (isUnfiltered && isFirstOrLastPage && omittedChars >= MIN_REPORTED_OMITTED_CHARS));
  const searchedPart = section ? 'this section' : hasOmittedText ? 'the main content' : 'the text';
  return [
    ...result.notices.map(({ message }) => message),
    missingTerms && `Not in ${searchedPart}: ${missingTerms}.`,
    formatArchiveNotice(archivedAt),
    section && 'Only the section of the #fragment is shown; leave it out for the whole page.',
    !section &&
      !result.package &&
      !result.isHeadingSuggestion &&
      /#(?![/!:]|$)/.test(result.url) &&
      'No section has that #fragment, so it was ignored.',
    shouldReportOmission &&
      `${omittedChars} characters of boilerplate were left out; ${formatArgument('view', 'whole')} has them.`,
    formatCacheNotice(result.cacheAgeSeconds, formatArgument),
  ].filter((notice): notice is string => Boolean(notice));
}

/** The page controls these values, so each is truncated to keep the result within the host's output limit. */
function formatMetadata(result: FetchedPage): string {
  const { title, author, published, url, finalUrl, page, outline, notices } = result;
  const withdrawalMessage = result.package?.withdrawal?.message;
  const lines = [
    `Title: ${truncateBytes(title ?? 'not recorded', 200)}`,
    `URL: ${truncateBytes(finalUrl, 500)}${isRedirected(url, finalUrl) ? ' (redirected)' : ''}`,
    page === 1 && author && `Author: ${truncateBytes(author, 80)}`,
    withdrawalMessage && `Publisher's notice: ${truncateBytes(withdrawalMessage, 300)}`,
    page === 1 && !result.package && `Published: ${truncateBytes(formatOptionalDate(published), 40)}`,
    ...formatNoticeUrls(notices),
    outline && `Outline of the other pages:\n${outline}`,
  ];
  return lines.filter(Boolean).join('\n');
}

function formatFetchFailure(
  result: Exclude<FetchResult, { status: 'found' }>,
  formatArgument: ArgumentFormatter,
): string {
  const { url, finalUrl = url, redirectUrl, archivedAt, id, notices = [] } = result;
  const sentences = [
    result.message,
    ...notices.map(({ message }) => message),
    formatArchiveNotice(archivedAt),
    formatCacheNotice(result.cacheAgeSeconds, formatArgument),
    id && `Source: [${id}].`,
  ];
  const problemText = formatProblem({ ...result, message: sentences.filter(Boolean).join(' ') });
  const redirectLine = redirectUrl
    ? `New URL: ${redirectUrl}`
    : isRedirected(url, finalUrl) && `Redirected to: ${finalUrl}`;
  const urlLines = [...(redirectLine ? [truncateBytes(redirectLine, 2000)] : []), ...formatNoticeUrls(notices)];
  return urlLines.length > 0 ? `${problemText}\n${wrapUntrustedText(urlLines.join('\n'))}` : problemText;
}

/** Returns the text with link codes, if they save more than their explanation costs. A file's own text stays exact. */
function shortenLinks({ markdown, finalUrl, view, isFromHtml }: FetchedPage): string {
  const encoded = isFromHtml && view !== 'links' ? encodeLinks(markdown, finalUrl) : markdown;
  return markdown.length - encoded.length > 2 * LINK_CODE_HINT.length ? encoded : markdown;
}

/** Formats a status line, followed by the page's metadata and content as untrusted text. */
export function formatFetchResult(
  result: FetchResult,
  formatArgument: ArgumentFormatter,
  memoizeText?: TextMemoizer,
): string {
  if (result.status !== 'found') return formatFetchFailure(result, formatArgument);
  const coverage = describeCoverage(result, formatArgument);
  const status = [`Found [${result.id}].`, coverage, ...listNotices(result, formatArgument)].join(' ');
  const metadata = formatMetadata(result);
  const formatContent = (): string => {
    const text = shortenLinks(result);
    const linkHint = text === result.markdown ? '' : ` ${LINK_CODE_HINT}`;
    return `${linkHint}\n${wrapUntrustedText(`${metadata}\n\n${text.trimEnd()}`)}`;
  };
  if (!memoizeText || !result.cached) return status + formatContent();
  const key = JSON.stringify([result.finalUrl, result.view, result.isFromHtml, result.page, metadata]);
  return status + memoizeText(key, result.markdown, formatContent);
}
