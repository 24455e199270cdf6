import type { BrowserContext, CDPSession } from 'playwright-core';
import type { CallContext } from '../../../core/call-context.ts';
import { getMonotonicMs } from '../../../core/clock.ts';
import type { PageSession } from '../../../net/browser-proxy/page-session.ts';
import { buildSnapshotScript, type DomSnapshot, RENDER_PROGRESS_SCRIPT, type RenderProgress } from './page-scripts.ts';

const POLL_INTERVAL_MS = 100;
/**
 * Rendering is complete after this long without a request or a text change. A page with little text (`sparse`), or
 * with none or a loading indicator (`empty`), gets longer because a timer may still populate it.
 */
const IDLE_TIMEOUTS_MS = { populated: 500, sparse: 2000, empty: 4000 };
/** After this long without a text change, the requests of a populated page are assumed to be polling or analytics. */
const STABLE_TEXT_TIMEOUT_MS = 3000;
/** The limit for a page that has text and never becomes idle. */
const MAX_RENDER_WAIT_MS = 8000;
const MIN_CONTENT_CHARS = 200;
/** A smaller change in text length, as from a clock or a counter, is ignored. */
const MAX_IGNORED_CHANGE_CHARS = 10;
/** The part of the call's time that is reserved for the snapshot and its conversion. */
const RESERVED_TIME_MS = 1500;

/** One page, controlled through the DevTools protocol, which unlike Playwright's routing also intercepts redirects. */
export class BrowserTab {
  readonly #cdpSession: CDPSession;
  readonly #frameId: string;

  private constructor(cdpSession: CDPSession, frameId: string) {
    this.#cdpSession = cdpSession;
    this.#frameId = frameId;
  }

  /** @param shouldNavigate Called before each request for the top-level document. */
  static async openTab(context: BrowserContext, shouldNavigate: (url: URL) => boolean): Promise<BrowserTab> {
    const cdpSession = await context.newCDPSession(await context.newPage());
    const mainFrameId = (await cdpSession.send('Page.getFrameTree')).frameTree.frame.id;
    cdpSession.on('Fetch.requestPaused', ({ requestId, frameId, request }) => {
      const command =
        frameId !== mainFrameId || shouldNavigate(new URL(request.url))
          ? cdpSession.send('Fetch.continueRequest', { requestId })
          : cdpSession.send('Fetch.failRequest', { requestId, errorReason: 'Aborted' });
      // The command fails if the page has navigated or closed in the meantime.
      command.catch(() => {});
    });
    await cdpSession.send('Fetch.enable', { patterns: [{ resourceType: 'Document' }] });
    return new BrowserTab(cdpSession, mainFrameId);
  }

  /** Returns whether a document was loaded, which is false for a download or an empty response. */
  async loadUrl(url: URL): Promise<boolean> {
    return !(await this.#cdpSession.send('Page.navigate', { url: url.href })).errorText;
  }

  /** Returns undefined if the page navigates during the evaluation. */
  async #evaluateScript<T>(expression: string): Promise<T | undefined> {
    try {
      const world = await this.#cdpSession.send('Page.createIsolatedWorld', {
        frameId: this.#frameId,
        worldName: 'lookglass',
      });
      const contextId = world.executionContextId;
      return (await this.#cdpSession.send('Runtime.evaluate', { expression, contextId, returnByValue: true })).result
        .value as T;
    } catch {
      return undefined;
    }
  }

  /**
   * Polls until rendering is complete. Returns false if the page has no text, or only a loading indicator.
   * @param isStaticDocument Whether the current document contains nothing that could change it.
   */
  async waitForContent(session: PageSession, call: CallContext, isStaticDocument: () => boolean): Promise<boolean> {
    const reservedMs = Math.min(RESERVED_TIME_MS, call.getRemainingMs() / 4);
    let charCount = 0;
    let isLoading = false;
    let lastChangeTimeMs = getMonotonicMs();
    let firstContentTimeMs = Infinity;
    while (!call.signal.aborted && call.getRemainingMs() > reservedMs) {
      const progress = await this.#evaluateScript<RenderProgress | null>(RENDER_PROGRESS_SCRIPT);
      if (progress && isStaticDocument()) return true;
      const nowMs = getMonotonicMs();
      isLoading = progress?.isLoading ?? isLoading;
      if (!progress || Math.abs(progress.charCount - charCount) > MAX_IGNORED_CHANGE_CHARS) {
        charCount = progress?.charCount ?? charCount;
        lastChangeTimeMs = nowMs;
      }
      if (charCount >= MIN_CONTENT_CHARS) firstContentTimeMs = Math.min(firstContentTimeMs, nowMs);
      const state = isLoading || charCount === 0 ? 'empty' : charCount < MIN_CONTENT_CHARS ? 'sparse' : 'populated';
      const idleMs =
        session.pendingRequestCount > 0 ? 0 : nowMs - Math.max(lastChangeTimeMs, session.lastActivityTimeMs);
      const stableTimeoutMs = state === 'populated' ? STABLE_TEXT_TIMEOUT_MS : MAX_RENDER_WAIT_MS;
      const isTextStable = charCount > 0 && nowMs - lastChangeTimeMs > stableTimeoutMs;
      if (idleMs > IDLE_TIMEOUTS_MS[state] || isTextStable || nowMs - firstContentTimeMs > MAX_RENDER_WAIT_MS) break;
      await call.sleep(POLL_INTERVAL_MS);
    }
    return charCount >= MIN_CONTENT_CHARS || (charCount > 0 && !isLoading);
  }

  takeSnapshot(maxChars: number): Promise<DomSnapshot | undefined> {
    return this.#evaluateScript(buildSnapshotScript(maxChars));
  }
}
