import type { Notice } from '../../core/notice.ts';
import { createFailure, type Result } from '../../core/result.ts';
import { getStatusFailure } from '../../net/http-status.ts';
import type { HttpResponse } from '../../net/types.ts';
import { escapeHtml, findHtmlElements } from '../html-elements.ts';
import { createTextPage } from '../readers/api-response.ts';
import type { ReadPage } from '../readers/reader.ts';
import { sendFetchRequest } from '../send-request.ts';

/** Reads a paper's metadata, and its full text if arXiv has it as HTML. The API is avoided: it often stalls or throttles. */
export const readArxivPaper: ReadPage = async ({ url }, runtime, call) => {
  const id = url.pathname.slice('/abs/'.length).replace(/^arxiv(:|%3A)|\/$/gi, '');
  const requestPage = (route: string): Promise<Result<HttpResponse>> =>
    sendFetchRequest(
      { url: new URL(`https://arxiv.org/${route}/${id}`), kind: 'service', retryStatuses: [] },
      runtime,
      call,
    );
  const [abstractPage, paperPage] = await Promise.all([requestPage('abs'), requestPage('html')]);
  if (!abstractPage.ok) return abstractPage;
  const statusFailure = getStatusFailure(abstractPage.value);
  if (statusFailure) return statusFailure;

  const metaElements = findHtmlElements(abstractPage.value.body.toString(), (tagName) => tagName === 'meta');
  const getCitationValues = (field: string): string[] =>
    metaElements
      .filter(({ attributes }) => attributes.name === `citation_${field}`)
      .map(({ attributes }) => attributes.content?.trim() ?? '');
  const [title, abstract, date] = ['title', 'abstract', 'date'].map((field) => getCitationValues(field)[0]);
  if (!title || !abstract) return createFailure('bad_reply', 'The response from arXiv has no paper title or abstract.');
  const author = getCitationValues('author')
    .map((name) => name.split(', ').reverse().join(' '))
    .join(', ');
  const published = date?.replaceAll('/', '-');

  const paper = paperPage.ok && paperPage.value.status === 200 ? paperPage.value : undefined;
  const paperHtml = paper?.body.toString() ?? '';
  const [articleSpan] = findHtmlElements(paperHtml, (_, { class: classes = '' }) => /\bltx_document\b/.test(classes));
  const article = articleSpan ? paperHtml.slice(articleSpan.start, articleSpan.end) : '';
  const [baseElement] = findHtmlElements(paperHtml.slice(0, articleSpan?.start ?? 0), (tagName) => tagName === 'base');
  const baseHref = baseElement?.attributes.href ?? paper?.url.href ?? url.href;
  const listItems = [
    author && `Authors: ${author}`,
    published && `Submitted: ${published}`,
    `${article ? 'PDF' : 'This is the abstract only. Full text'}: https://arxiv.org/pdf/${id}`,
  ];
  const body = [
    `<!doctype html><base href="${escapeHtml(baseHref)}"><body>`,
    article.includes('ltx_title_document') ? '' : `<h1>${escapeHtml(title)}</h1>`,
    `<ul>${listItems.map((item) => (item ? `<li>${escapeHtml(item)}</li>` : '')).join('')}</ul>`,
    article.includes('ltx_abstract') ? '' : `<h2 id="abstract">Abstract</h2><p>${escapeHtml(abstract)}</p>`,
    article,
  ].join('');
  const message = 'Only the abstract was read. The URL below has the full text.';
  const notices: Notice[] = article ? [] : [{ kind: 'omitted', message, urls: [`https://arxiv.org/pdf/${id}`] }];
  return createTextPage(url, 'html', body, { isContentOnly: true, metadata: { title, author, published }, notices });
};
