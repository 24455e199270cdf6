import { createFailure, createSuccess, type Result } from '../../core/result.ts';
import { stripSectionFragment } from '../../core/url.ts';
import { findUrlCredentials, stripUrlCredentials } from '../../core/url-credentials.ts';
import { computeFreshnessMs, isReusableResponse } from '../../fetch/cache/freshness.ts';
import type { HttpResponse } from '../../net/types.ts';
import { stripProseLinks } from '../../text/links.ts';
import type { IndexEntry } from './indexes/index-reader.ts';
import type { PageSection } from './page-sections.ts';
import { readPageStructureTask } from './page-structure.ts';
import type { SiteClient } from './site-client.ts';

/** A page in the form that is cached and ranked. */
export interface SitePage {
  /** The URL after redirects. */
  url: string;
  title: string | null;
  published: string | null;
  /** The main content without link targets, which would match query words and take up the reply. */
  markdown: string;
  sections: PageSection[];
  links: IndexEntry[];
  /** Epoch milliseconds. */
  freshUntilMs: number;
}

export interface PageDownload {
  url: URL;
  /** Present even if the page has no content, because an empty page still shows which generator built it. */
  html: string;
  linkHeader: string;
  page: Result<SitePage>;
}

/** Markdown is not preferred, as it is for a fetch: it has neither the navigation nor the ids of the headings. */
const ACCEPT_PAGE = 'text/html, text/markdown;q=0.9, */*;q=0.8';

/** The token spans of Pygments and the word spans of Sphinx. `ln` and `gl` are line numbers, which the extractor drops. */
const HIGHLIGHT_SPAN = /<span class="(?:pre|(?!ln|gl)[a-z][a-z12]?)">([^<]*)<\/span>/g;

/** Such spans are half of the elements of a Sphinx page, and do not affect its markdown. Latin-1 preserves every byte. */
function unwrapHighlightSpans(response: HttpResponse): HttpResponse {
  const { body, headers } = response;
  if (!headers['content-type']?.includes('html') || !body.includes('<div class="highlight">')) return response;
  // A signature nests them two deep.
  const html = body.toString('latin1').replace(HIGHLIGHT_SPAN, '$1').replace(HIGHLIGHT_SPAN, '$1');
  return { ...response, body: Buffer.from(html, 'latin1') };
}

/** Downloads and converts a page. `isAllowedTarget` decides about HTTP redirects and meta refreshes. */
export async function downloadPage(
  requestedUrl: URL,
  isAllowedTarget: (target: URL) => boolean,
  client: SiteClient,
): Promise<Result<PageDownload>> {
  const { runtime, call } = client;
  const [response, { convertPage }, { isLoginRedirect }, { splitPageSections }, { listMarkdownLinks }] =
    await Promise.all([
      client.sendRequest(requestedUrl, ACCEPT_PAGE, isAllowedTarget),
      import('../../fetch/convert-page.ts'),
      import('../../fetch/classify/login-redirect.ts'),
      import('./page-sections.ts'),
      import('./page-links.ts'),
    ]);
  if (!response.ok) return response;
  const { origin, href } = stripSectionFragment(response.value.url);
  const finalUrl = new URL(stripUrlCredentials(href));
  const url = new URL(origin + client.redactHeaderSecrets(finalUrl.href.slice(origin.length), origin));
  const linkHeader = response.value.headers.link?.toString() ?? '';
  const converted = await convertPage(
    unwrapHighlightSpans(response.value),
    'direct',
    runtime,
    call,
    findUrlCredentials(response.value.url.href),
  );
  if (!converted.ok) {
    const isEmptyPage = converted.reason === 'needs_browser' || converted.reason === 'no_text';
    if (!isEmptyPage) return client.recordFailure(converted);
    return createSuccess({ url, html: response.value.body.toString(), linkHeader, page: converted });
  }
  const content = converted.value;
  if (content.kind === 'redirect') {
    return isAllowedTarget(content.url)
      ? downloadPage(content.url, isAllowedTarget, client)
      : createFailure('redirected', `${url.host} redirects off the site.`);
  }
  if (isLoginRedirect(requestedUrl, url, content))
    return createFailure('auth', `${requestedUrl.host} redirects to a login form.`);

  const { format, source = '', mainContent } = content;
  const html = format === 'html' ? source : '';
  const structure = html
    ? await runtime.workers.runTask(readPageStructureTask, { html, url: url.href }, call)
    : undefined;
  if (structure?.ok === false) return client.recordFailure(structure);
  const markdown = stripProseLinks(mainContent.markdown);
  const sections = splitPageSections(markdown, structure?.value.anchors);
  const page = {
    url: url.href,
    title: mainContent.title ?? sections[0]?.headings[0] ?? null,
    published: mainContent.published,
    markdown,
    sections,
    links: structure?.value.links ?? listMarkdownLinks(mainContent.markdown, url),
    freshUntilMs: Date.now() + (isReusableResponse(response.value) ? computeFreshnessMs(response.value) : 0),
  };
  return createSuccess({ url, html, linkHeader, page: createSuccess(page) });
}
