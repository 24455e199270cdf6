import { listHeaderSecrets } from '../config/headers-field.ts';
import type { CallContext } from '../core/call-context.ts';
import { createSuccess, type Result } from '../core/result.ts';
import { stripSectionFragment } from '../core/url.ts';
import { redactSecrets, stripUrlCredentials } from '../core/url-credentials.ts';
import { convertDocument } from '../extract/convert-document.ts';
import { detectDocument } from '../extract/format-registry.ts';
import type { DetectedDocument } from '../extract/types.ts';
import type { Runtime } from '../runtime.ts';
import { classifyResponse, findResponseFailure } from './classify/classify-response.ts';
import { scanPageSignals } from './classify/page-signals.ts';
import { removeHtmlElements } from './html-elements.ts';
import type { PageContent, RawPage } from './readers/reader.ts';

export type ConvertedPage = ({ kind: 'content' } & PageContent) | { kind: 'redirect'; url: URL };

/** Plain text is its own source, and the sections of a PDF or an Office document are selected from its markdown. */
function getVariantSource({ format, body }: DetectedDocument): string | undefined {
  if (typeof body === 'string') return format === 'text' ? undefined : body;
  return format === 'archive' ? Buffer.from(body.buffer, body.byteOffset, body.length).toString('base64') : undefined;
}

/**
 * Converts a response to markdown and classifies it as content, a meta refresh redirect or a failure.
 * @param via The name of the reader that returned `page`.
 * @param secrets The credentials that redirects added, which are removed if the page repeats them.
 */
export async function convertPage(
  page: RawPage,
  via: string,
  { config, workers }: Pick<Runtime, 'config' | 'workers'>,
  call: CallContext,
  secrets: string[] = [],
): Promise<Result<ConvertedPage>> {
  const responseFailure = findResponseFailure(page, config['limits.body']);
  if (responseFailure) return responseFailure;
  const detected = detectDocument(
    { body: page.body, contentType: page.headers['content-type'], fileName: page.url.pathname },
    config,
  );
  if (!detected.ok) return detected;
  const { body } = detected.value;
  const allSecrets = [...secrets, ...listHeaderSecrets(config.headers?.[page.url.origin])];
  const document = { ...detected.value, body: typeof body === 'string' ? redactSecrets(body, allSecrets) : body };

  // A redirect may add a fragment, but the cache entry must hold the entire page.
  const url = stripUrlCredentials(stripSectionFragment(page.url).href);
  let converted = await convertDocument(
    document,
    { url, view: page.isContentOnly && document.format === 'html' ? 'whole' : 'main', anchors: page.anchors },
    workers,
    call,
  );
  let html = document.format === 'html' && typeof document.body === 'string' ? document.body : undefined;
  if (html && converted.ok && !converted.value.markdown.trim() && !page.isContentOnly) {
    // If there is text, it was all classified as boilerplate, or a style hides the page until a script has run.
    const { bodyText, isLong } = scanPageSignals(html);
    if (bodyText && isLong) html = removeHtmlElements(html, (tagName) => tagName === 'style');
    if (bodyText)
      converted = await convertDocument({ format: 'html', body: html }, { url, view: 'whole' }, workers, call);
  }
  if (!converted.ok) return converted;

  const classification = classifyResponse(page, detected.value, converted.value, via);
  if (!classification.ok) return classification;
  const { redirectUrl, notice } = classification.value;
  const mainContent = notice
    ? { ...converted.value, notices: [notice, ...(converted.value.notices ?? [])] }
    : converted.value;
  if (redirectUrl) return createSuccess({ kind: 'redirect', url: redirectUrl });
  return createSuccess({
    kind: 'content',
    mainContent,
    format: document.format,
    source: html ?? getVariantSource(document),
  });
}
