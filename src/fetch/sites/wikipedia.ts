import { unescape as percentDecode } from 'node:querystring';
import { createFailure } from '../../core/result.ts';
import { getServiceFailure } from '../../net/http-status.ts';
import { WIKIPEDIA_QUOTA } from '../../services/api-quotas.ts';
import { escapeHtml, findHtmlElements, removeHtmlElements, stripHtmlTags } from '../html-elements.ts';
import { createTextPage } from '../readers/api-response.ts';
import type { ReadPage } from '../readers/reader.ts';
import { sendFetchRequest } from '../send-request.ts';

/** Navigation boxes, maintenance notices and reference backlinks. Infoboxes and references are retained. */
const BOILERPLATE_CLASSES =
  /(^| )(navbox|vertical-navbox|sidebar|navbar|noprint|ambox|sistersitebox|side-box|shortdescription|mw-editsection|mw-cite-backlink|mw-empty-elt)( |$)/;

/** Reads the article as HTML, because the API's plain-text extracts omit tables, code and formulas. */
export const readWikipediaArticle: ReadPage = async ({ url }, runtime, call) => {
  // A non-canonical name costs a redirect, and the quota is ten requests a minute.
  const name = percentDecode(url.pathname.slice('/wiki/'.length)).replaceAll(' ', '_');
  const response = await sendFetchRequest(
    {
      url: new URL(`https://${url.hostname.replace('.m.', '.')}/w/rest.php/v1/page/${encodeURIComponent(name)}/html`),
      kind: 'service',
      headers: { accept: 'text/html' },
      retryStatuses: [],
      apiQuota: WIKIPEDIA_QUOTA,
    },
    runtime,
    call,
  );
  if (!response.ok) return response;
  const serviceFailure = getServiceFailure(response.value, 'Wikipedia');
  if (serviceFailure) return serviceFailure;
  const html = response.value.body.toString();
  const [titleSpan] = findHtmlElements(html.slice(0, 8192), (tagName) => tagName === 'title');
  const title = titleSpan && stripHtmlTags(html.slice(titleSpan.start, titleSpan.end));
  const isArticle = html.includes('data-mw-section-id') || title === name.replaceAll('_', ' ');
  // The API follows one wiki redirect, and returns a second one as a page with no text.
  if (!isArticle || html.includes('rel="mw:PageProp/redirect"')) {
    return createFailure('bad_reply', 'The response from Wikipedia is not an article.');
  }
  const article = removeHtmlElements(html, (_, { class: classes = '' }) => BOILERPLATE_CLASSES.test(classes));
  const heading = title ? `<h1>${escapeHtml(title)}</h1>` : '';
  const body = article.replace(/<body\b[^>]*>/, (bodyTag) => bodyTag + heading);
  return createTextPage(url, 'html', body, { isContentOnly: true, metadata: { title } });
};
