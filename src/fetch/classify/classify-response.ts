import { hasMissingContent, type Notice } from '../../core/notice.ts';
import { createFailure, createSuccess, type Failure, type Result } from '../../core/result.ts';
import { detectDocument } from '../../extract/format-registry.ts';
import type { DetectedDocument, Extracted } from '../../extract/types.ts';
import { getStatusFailure } from '../../net/http-status.ts';
import type { RawPage } from '../readers/reader.ts';
import { isAppShell, isConvertedAppShell } from './app-shell.ts';
import { hasChallengeHeader, isBotChallenge } from './bot-challenge.ts';
import { type PageSignals, scanPageSignals } from './page-signals.ts';
import { classifyRefresh } from './refresh.ts';
import { hasSubstantialText } from './visible-text.ts';

const createBlockedFailure = ({ host }: URL): Failure =>
  createFailure('blocked', `${host} responded with a bot challenge or a block page.`);

/** @param signals Undefined if `text` is not HTML. */
function hasChallengeBody(page: RawPage, text: string, signals: PageSignals | undefined): boolean {
  if (page.isContentOnly) return false;
  if (signals) return isBotChallenge(signals, page.status);
  // A hosted reader converts a challenge to markdown like any page, and Cloudflare's shortest block page is plain text.
  const representsWebPage =
    typeof page.body === 'string' ||
    /html/i.test(page.headers['content-type'] ?? '') ||
    /^error code: \d+\s*$/.test(text);
  const challengeInput = { title: page.metadata?.title ?? '', visibleText: text, hasCode: text.includes('```') };
  return representsWebPage && isBotChallenge(challengeInput, page.status);
}

/** Whether an unconverted response is a bot challenge or a block page, by its headers or its body. */
export function isChallengeResponse(page: RawPage): boolean {
  if (hasChallengeHeader(page.headers)) return true;
  const document = detectDocument({ body: page.body, contentType: page.headers['content-type'] });
  if (!document.ok || typeof document.value.body !== 'string') return false;
  const { format, body } = document.value;
  return hasChallengeBody(page, body, format === 'html' ? scanPageSignals(body) : undefined);
}

/** Returns the failure that a challenge header or an error status implies. Such a response is not converted. */
export function findResponseFailure(page: RawPage, maxBodyBytes: number): Failure | undefined {
  const statusFailure = getStatusFailure(page);
  const shouldInspectBody = statusFailure && page.body.length <= maxBodyBytes;
  const isChallenge = shouldInspectBody ? isChallengeResponse(page) : hasChallengeHeader(page.headers);
  return isChallenge ? createBlockedFailure(page.url) : statusFailure;
}

/**
 * Classifies a converted response. A bot challenge, an app shell and an empty page are failures. A success is
 * content, unless it has a `redirectUrl`.
 * @param via The name of the reader that returned `page`.
 */
export function classifyResponse(
  page: RawPage,
  { format, body: text }: DetectedDocument,
  { markdown, title, notices }: Extracted,
  via: string,
): Result<{ redirectUrl?: URL; notice?: Notice }> {
  const { url, headers, isContentOnly } = page;
  if (typeof text !== 'string') return createSuccess({});
  // The fast path for most pages, which avoids a second parse.
  if (hasSubstantialText(markdown) && !('refresh' in headers || /http-equiv\s*=\s*["']?refresh/i.test(text))) {
    return createSuccess({});
  }

  const signals = format === 'html' && !isContentOnly ? scanPageSignals(text) : undefined;
  if (hasChallengeBody(page, text, signals)) return createBlockedFailure(url);
  const refresh = signals && classifyRefresh(page, signals, markdown, via === 'direct');
  if (refresh) return createSuccess(refresh);
  // The content is in a frame, whose URL the notice has.
  if (signals && hasMissingContent(notices) && !signals.hasEmptyMountPoint) return createSuccess({});

  // Markdown that was authored as such is never an app shell. Cloudflare marks the pages that it converts.
  const isConvertedHtml = !isContentOnly && (typeof page.body === 'string' || 'x-markdown-tokens' in headers);
  const isShell = signals
    ? isAppShell(signals, markdown)
    : isConvertedHtml && isConvertedAppShell(text, page.metadata?.title ?? title ?? '');
  if (isShell) {
    return via === 'direct'
      ? createFailure('needs_browser', `${url.host} returned a JavaScript app shell with no content.`)
      : createFailure('no_text', `The ${via} reader returned a JavaScript app shell with no content.`);
  }
  return markdown.trim() ? createSuccess({}) : createFailure('no_text', `${url.host} returned a page with no text.`);
}
