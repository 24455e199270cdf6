import { addAbortListener } from 'node:events';
import type { BrowserContext } from 'playwright-core';
import type { CallContext } from '../../../core/call-context.ts';
import type { Notice } from '../../../core/notice.ts';
import { VERSION } from '../../../core/package-info.ts';
import { createFailure, createSuccess, type Result } from '../../../core/result.ts';
import { detectDocument, getDownloadLimit } from '../../../extract/format-registry.ts';
import { BROWSER_PROXY_HOST, type LaunchedBrowser } from '../../../net/browser/launch.ts';
import { PageSession } from '../../../net/browser-proxy/page-session.ts';
import { BrowserProxy } from '../../../net/browser-proxy/proxy-server.ts';
import { getRedirectTarget } from '../../../net/http-status.ts';
import type { HttpResponse } from '../../../net/types.ts';
import type { Runtime } from '../../../runtime.ts';
import type { RawPage, ReadPage, ReadRequest } from '../reader.ts';
import { INIT_SCRIPT } from './page-scripts.ts';
import { BrowserTab } from './tab.ts';

const UNFINISHED_NOTICE: Notice = {
  kind: 'failed',
  message: "Some of the page's requests failed or had not finished, so content may be missing: fetch it again.",
};

/** Rendering adds nothing to other formats, such as a PDF that is labeled as HTML. */
function shouldRenderResponse({ headers, body }: HttpResponse): boolean {
  const contentType = headers['content-type'];
  if (!/html|^$/i.test(contentType ?? '')) return false;
  const document = detectDocument({ body, contentType });
  return !document.ok || typeof document.value.body === 'string';
}

/** Whether a document has no script, frame or refresh. A NUL byte indicates UTF-16, which this test cannot read. */
const isStaticResponse = ({ headers, body }: HttpResponse): boolean =>
  !headers.refresh && !/<script|<i?frame|refresh|\son\w+=|\0/i.test(body.toString('latin1'));

/** Renders one page, in its own browser context and through its own `BrowserProxy`. */
class PageRenderer {
  readonly #request: ReadRequest;
  readonly #runtime: Runtime;
  readonly #call: CallContext;
  readonly #session: PageSession;
  /** The first result ends the read, whatever the state of the page. */
  readonly #result = Promise.withResolvers<Result<RawPage>>();
  /** The latest request for the top-level document, and the latest response to such a request. */
  #documentUrl: string | undefined;
  #documentResponse: HttpResponse | undefined;
  #navigationCount = 0;
  #isStaticDocument = false;

  /** @param call Must be aborted when the read ends, to cancel the page's requests. */
  constructor(request: ReadRequest, runtime: Runtime, call: CallContext) {
    this.#request = request;
    this.#runtime = runtime;
    this.#call = call;
    this.#session = new PageSession(runtime.urlPolicy, runtime.config, call, {
      url: request.url,
      headers: request.headers,
      getMaxBytes: (headers) => getDownloadLimit(headers['content-type'], runtime.config),
      onDocument: (url, response) => url.href === this.#documentUrl && this.#handleDocumentResponse(response),
    });
  }

  async renderPage({ browser, proxyCertificate }: LaunchedBrowser): Promise<Result<RawPage>> {
    const proxy = new BrowserProxy(this.#session, proxyCertificate);
    const proxyUrl = `http://${BROWSER_PROXY_HOST}:${await proxy.listen()}`;
    const pendingContext = browser.newContext({
      proxy: { server: proxyUrl, bypass: '<-loopback>', ...proxy.credentials },
      userAgent: this.#runtime.config.userAgent ?? `lookglass/${VERSION}`,
      // The system's values would reveal the user's location.
      locale: 'en-US',
      timezoneId: 'UTC',
      // Tall, because many pages load content only when it is in the viewport.
      viewport: { width: 1280, height: 4000 },
      acceptDownloads: false,
      serviceWorkers: 'block',
    });
    addAbortListener(this.#call.signal, () => this.#result.resolve(this.#call.getAbortFailure()));
    pendingContext
      .then((context) => this.#loadAndSnapshot(context))
      .then(this.#result.resolve, () => this.#reportCrash());
    const result = await this.#result.promise;
    proxy.close();
    // Not awaited: closing a hung page is slow, and without its proxy it has no network access.
    pendingContext.then((context) => context.close()).catch(() => {});
    await this.#session.close();
    return result;
  }

  async #loadAndSnapshot(context: BrowserContext): Promise<Result<RawPage>> {
    const { url } = this.#request;
    const session = this.#session;
    const reportCrash = (): void => this.#reportCrash();
    context.on('close', reportCrash).once('page', (page) => page.on('crash', reportCrash));
    await context.addInitScript(INIT_SCRIPT);
    const tab = await BrowserTab.openTab(context, (target) => this.#approveNavigation(target));
    if (!(await tab.loadUrl(url))) return this.#buildRawPage();
    if (!(await tab.waitForContent(session, this.#call, () => this.#isStaticDocument))) {
      // An empty page must not be reported as complete if a request for its content failed or is still pending.
      if (session.transientFailure) return session.transientFailure;
      if (session.pendingRequestCount > 0)
        return createFailure('timeout', `The page from ${url.host} did not finish loading.`);
    }
    const notices = session.unansweredOwnRequestCount > 0 ? [UNFINISHED_NOTICE] : [];
    const snapshot = await tab.takeSnapshot(this.#runtime.config['limits.body']);
    if (snapshot?.html === null || session.isOverLimit) {
      return createFailure('too_large', 'The page exceeds the request count, download size or DOM size limit.');
    }
    if (!snapshot?.url.startsWith('http')) return this.#buildRawPage();
    const headers = { ...this.#documentResponse?.headers, 'content-type': 'text/html; charset=utf-8' };
    return this.#buildRawPage({ url: new URL(snapshot.url), headers, body: snapshot.html, notices });
  }

  #reportCrash(): void {
    this.#result.resolve(createFailure('bad_reply', `The browser crashed on the page from ${this.#request.url.host}.`));
  }

  /** Treats every top-level navigation after the first as a redirect, and ends the read if it is rejected. */
  #approveNavigation(target: URL): boolean {
    const maxRedirects = this.#runtime.config['limits.redirects'];
    const redirectCount = this.#navigationCount++;
    this.#isStaticDocument = false;
    this.#documentUrl = target.href;
    if (redirectCount === 0) return true;
    const failure =
      redirectCount > maxRedirects
        ? createFailure('bad_reply', `${this.#request.url.host} redirected more than ${maxRedirects} times.`)
        : this.#request.checkRedirect(target);
    if (failure) this.#result.resolve(failure);
    return !failure;
  }

  #handleDocumentResponse(response: Result<HttpResponse>): void {
    if (!response.ok) this.#result.resolve(response);
    else if (!getRedirectTarget(response.value)) {
      this.#documentResponse = response.value;
      this.#isStaticDocument = isStaticResponse(response.value);
      if (!shouldRenderResponse(response.value)) this.#result.resolve(this.#buildRawPage());
    }
  }

  /** Returns the top-level document as it was served, with `renderedFields` applied. */
  #buildRawPage(renderedFields?: Partial<RawPage>): Result<RawPage> {
    const response = this.#documentResponse;
    if (!response)
      return createFailure('bad_reply', `The browser received no document from ${this.#request.url.host}.`);
    return createSuccess({ ...response, isPrivate: response.isPrivate || this.#session.isPrivate, ...renderedFields });
  }
}

export const readWithBrowser: ReadPage = (request, runtime, call) =>
  runtime.browser.withBrowser(call, (browser) =>
    call.withTimeout(call.getRemainingMs(), (renderCall) =>
      new PageRenderer(request, runtime, renderCall).renderPage(browser),
    ),
  );
