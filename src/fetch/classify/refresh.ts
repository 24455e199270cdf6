import type { Notice } from '../../core/notice.ts';
import { stripUrlCredentials } from '../../core/url-credentials.ts';
import type { RawPage } from '../readers/reader.ts';
import type { PageSignals } from './page-signals.ts';

/** A person cannot read a page that is replaced this quickly. */
const MAX_REDIRECT_DELAY_SECONDS = 1;
/** A longer delay on a page with content of its own is a session timeout, not a move. */
const MAX_MOVE_DELAY_SECONDS = 60;
const MAX_MOVE_NOTICE_CHARS = 200;

/** Parses the value of a meta refresh or `Refresh` header. Returns undefined unless it has an http(s) target. */
function parseRefresh(value: string | undefined, baseUrl: URL): { url: URL; delaySeconds: number } | undefined {
  const [, delay, rawTarget = ''] = value?.trim().match(/^([\d.]+)[\s;,]+(?:url\s*=\s*)?(.*)$/is) ?? [];
  const target = /^["']/.test(rawTarget) ? rawTarget.slice(1).split(rawTarget.charAt(0))[0] : rawTarget;
  const url = target && URL.parse(target, baseUrl.href);
  return url && /^https?:$/.test(url.protocol) ? { url, delaySeconds: Number.parseFloat(delay ?? '') } : undefined;
}

/**
 * Returns the target of a refresh that is a redirect, or a notice for one that the caller should decide on.
 * @param canFollow False if the reader has already followed the redirects that it can.
 */
export function classifyRefresh(
  { url: pageUrl, headers }: RawPage,
  { baseHref, metaRefresh }: PageSignals,
  markdown: string,
  canFollow: boolean,
): { redirectUrl: URL } | { notice: Notice } | undefined {
  const baseUrl = (baseHref && URL.parse(baseHref, pageUrl.href)) || pageUrl;
  const refresh = parseRefresh(metaRefresh, baseUrl) ?? parseRefresh(headers.refresh?.toString(), pageUrl);
  if (!refresh || refresh.url.href.split('#')[0] === pageUrl.href.split('#')[0]) return undefined;
  const { url, delaySeconds } = refresh;
  const strippedUrl = stripUrlCredentials(url.href);
  const isMove = delaySeconds <= MAX_MOVE_DELAY_SECONDS || markdown.length <= MAX_MOVE_NOTICE_CHARS;
  if (!isMove) return undefined;
  // A signed target is followed too, because a notice could not show a URL that works.
  const isRedirect = delaySeconds <= MAX_REDIRECT_DELAY_SECONDS || !markdown.trim() || strippedUrl !== url.href;
  if (canFollow && isRedirect) return { redirectUrl: url };
  const message = 'The page redirects after a delay, and the redirect was not followed: fetch the URL below.';
  return { notice: { kind: 'omitted', message, urls: [strippedUrl] } };
}
