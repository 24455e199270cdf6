import type { CallContext } from '../../core/call-context.ts';
import { createFailure, createSuccess, type Result } from '../../core/result.ts';
import type { Runtime } from '../../runtime.ts';
import { computeSourceId } from '../../store/source-repository.ts';
import type { FetchRequest } from '../types.ts';
import { decodeLink } from './link-codes.ts';

type LoadLinkingPage = (request: FetchRequest) => Promise<Result<{ markdown: string; metadata: { finalUrl: string } }>>;

/** Searches the texts that were returned for `pageUrl`, whichever reader, view or version they came from. */
async function findInStoredTexts(
  pageUrl: URL,
  code: string,
  { sources }: Runtime,
  call: CallContext,
): Promise<string[]> {
  const source = await sources.getSource(computeSourceId(pageUrl), call);
  for (const { hash, kind } of (source.ok && source.value?.versions) || []) {
    const text = kind === 'page' && (await sources.getText(hash, call));
    const hrefs = text ? decodeLink(text, pageUrl.href, code) : [];
    if (hrefs.length > 0) return hrefs;
  }
  return [];
}

/**
 * Returns `request` with the URL of the link that `code` stands for in the page at `pageUrl`.
 * @param loadPage Used if no stored text has the link: after a redirect to another origin, or for a private page.
 */
export async function resolveLinkCode(
  { pageUrl, code }: { pageUrl: URL; code: string },
  request: FetchRequest,
  loadPage: LoadLinkingPage,
  runtime: Runtime,
  call: CallContext,
): Promise<Result<FetchRequest>> {
  let hrefs = await findInStoredTexts(pageUrl, code, runtime, call);
  const { via, header, sameHost } = request;
  for (const view of ['main', 'whole'] as const) {
    if (hrefs.length > 0) break;
    const page = await loadPage({ url: pageUrl.href, view, via, header, sameHost, isContinuation: true });
    if (!page.ok) return page;
    hrefs = decodeLink(page.value.markdown, page.value.metadata.finalUrl, code);
  }
  const [url] = hrefs;
  if (!url || hrefs.length > 1) {
    const next = 'Use the URL or id of the page that showed the link, or list its URLs with view: "links".';
    return createFailure(
      'invalid_url',
      `${url ? 'Several links' : 'No link'} of that page ${url ? 'have' : 'has'} the code ${code}.`,
      next,
    );
  }
  // As in a redirect, the caller's headers are for the requested origin only.
  return createSuccess({ ...request, url, header: URL.parse(url)?.origin === pageUrl.origin ? header : undefined });
}
