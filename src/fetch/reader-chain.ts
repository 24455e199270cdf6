import type { CallContext } from '../core/call-context.ts';
import { yieldToEventLoop } from '../core/clock.ts';
import { createFailure, createSuccess, type Reason, type Result } from '../core/result.ts';
import { CookieJar } from '../net/cookie-jar.ts';
import { buildHostRateLimit } from '../net/rate-limiter.ts';
import type { Runtime } from '../runtime.ts';
import { isKnownPublicUrl } from '../store/public-urls.ts';
import { buildChainFailure, type FailedAttempt, shouldTryReader } from './chain-failure.ts';
import { isApiReferenceShell } from './classify/api-reference-shell.ts';
import { isLoginRedirect } from './classify/login-redirect.ts';
import type { ConvertedPage } from './convert-page.ts';
import type { CacheValidators, RawPage, ReaderResult, ReadRequest } from './readers/reader.ts';
import { buildReaderSteps, type ReaderStep } from './readers/registry.ts';
import { isPolicyFailure, type RedirectChain, RedirectTracker } from './redirect-tracker.ts';
import { detectSiteReader } from './sites/registry.ts';
import type { PageRequest } from './types.ts';

interface ReaderChainOutput extends RedirectChain {
  result: Result<ReaderResult>;
  isPrivate: boolean;
}

/** The failure reasons that stop the chain, by the kind of reader that reports them. */
const TERMINAL_REASONS: Record<ReaderStep['kind'], readonly Reason[]> = {
  // Another reader would bypass the user's rules.
  local: ['proxy', 'unsafe_address', 'denied'],
  // A URL policy failure concerns the service's endpoint here, not the page.
  hosted: ['proxy'],
  // For a file with no text, the site's HTML page would contain only boilerplate.
  site: ['proxy', 'unsupported_type', 'no_text'],
};
/** The fraction of the remaining time that a reader gets if a later reader could use the rest. */
const TIMEOUT_FRACTIONS: Record<ReaderStep['kind'], number> = { site: 1 / 2, local: 2 / 3, hosted: 2 / 3 };

/**
 * Tries the configured readers in order until one returns content.
 * @param validators Those of a stale cache entry, for a conditional request.
 */
export async function runReaderChain(
  request: PageRequest,
  validators: CacheValidators | undefined,
  runtime: Runtime,
  call: CallContext,
): Promise<ReaderChainOutput> {
  const { url, headers, noCache } = request;
  const tracker = new RedirectTracker(request, runtime);
  const readRequest: ReadRequest = {
    url,
    headers,
    noCache,
    validators: validators?.etag || validators?.lastModified ? validators : undefined,
    cookieJar: new CookieJar(),
    checkRedirect: (target, response) => tracker.trackUrl(target, response),
  };
  const steps = buildReaderSteps(url, request.via, runtime.config);
  const result = tracker.trackUrl(url) ?? (await tryReaders(steps, readRequest, tracker, runtime, call));
  const { visitedUrls, redirectResponses, isPrivate } = tracker;
  return { result: result.ok ? result : tracker.hideRedirectHosts(result), visitedUrls, redirectResponses, isPrivate };
}

async function tryReaders(
  steps: ReaderStep[],
  request: ReadRequest,
  tracker: RedirectTracker,
  runtime: Runtime,
  call: CallContext,
): Promise<Result<ReaderResult>> {
  const attempts: FailedAttempt[] = [];
  for (const [index, step] of steps.entries()) {
    if (!shouldTryReader(step, attempts)) continue;
    if (step.isImplicitFallback && !(await isKnownPublicUrl(runtime.store, request.url, call))) continue;
    const isPermitted = step.kind === 'local' ? createSuccess(true) : await tracker.canDiscloseUrl(call);
    if (!isPermitted.ok) return isPermitted;
    if (call.signal.aborted) break;
    if (!isPermitted.value) {
      if (!step.isImplicitFallback) call.addAttempt({ via: step.name, outcome: 'skipped', ms: 0 });
      continue;
    }

    call.reportProgress(`Reading ${request.url.host}${step.name === 'direct' ? '' : ` through ${step.name}`}`);
    // `direct` reserves no time for the browser, which runs only after a response and never after a timeout.
    const needsReservedTime = (laterStep: ReaderStep): boolean =>
      laterStep.kind === 'hosted' ? !laterStep.isImplicitFallback && !tracker.isPrivate : step.name !== 'direct';
    const runStep = (stepCall: CallContext): Promise<Result<ReaderResult>> =>
      runReader(step, request, tracker, runtime, stepCall);
    const result = await call.recordAttempt(step.name, () =>
      steps.slice(index + 1).some(needsReservedTime)
        ? call.withTimeout(call.getRemainingMs() * TIMEOUT_FRACTIONS[step.kind], runStep)
        : runStep(call),
    );
    if (result.ok || isPolicyFailure(result) || TERMINAL_REASONS[step.kind].includes(result.reason)) return result;
    attempts.push({ step, failure: result });
  }
  return buildChainFailure({ steps, attempts, isPrivate: tracker.isPrivate }, runtime.config, call);
}

/** Reads, converts and classifies the page with one reader, and follows immediate meta refreshes as redirects. */
async function runReader(
  step: ReaderStep,
  initialRequest: ReadRequest,
  tracker: RedirectTracker,
  runtime: Runtime,
  call: CallContext,
): Promise<Result<ReaderResult>> {
  const via = step.name;
  const maxRedirects = runtime.config['limits.redirects'];
  let request = via === 'direct' ? initialRequest : { ...initialRequest, validators: undefined };
  const readPage = await step.load();
  for (let refreshCount = 0; refreshCount <= maxRedirects; refreshCount++) {
    // The converters are imported while the request is in flight.
    const [response, { convertPage }] = await Promise.all([
      readWithRateLimit(step, request.url, () => readPage(request, runtime, call), runtime, call),
      import('./convert-page.ts'),
      yieldToEventLoop().then(() => import('../extract/extract.ts')),
    ]);
    if (!response.ok) return response;
    const page = response.value;
    // A hosted reader follows redirects on its own, and reports only the final URL.
    const finalUrlFailure = tracker.trackUrl(page.url);
    if (finalUrlFailure) return finalUrlFailure;
    if (page.isPrivate) tracker.markPrivate();
    if (page.status === 304 && request.validators) return createSuccess({ via, page, content: undefined });

    const siteResult = via === 'direct' ? await runDetectedReader(page, request, tracker, runtime, call) : undefined;
    if (siteResult?.ok) return siteResult;

    const convertResponse = (rawPage: RawPage): Promise<Result<ConvertedPage>> =>
      convertPage(rawPage, via, runtime, call, tracker.redirectSecrets);
    let converted = await convertResponse(page);
    if (via === 'direct' && isApiReferenceShell(page, converted)) {
      const headers = page.url.origin === request.url.origin ? request.headers : {};
      const readResource = (url: URL): Promise<Result<RawPage>> =>
        readPage({ ...request, url, headers, validators: undefined }, runtime, call);
      const specification = await (await import('./api-reference.ts')).findSpecification(page, readResource);
      if (specification instanceof URL) converted = createSuccess({ kind: 'redirect', url: specification });
      else if (specification) converted = await convertResponse(specification);
    }
    if (!converted.ok) return converted;
    if (converted.value.kind === 'content') {
      return isLoginRedirect(initialRequest.url, page.url, converted.value)
        ? createFailure('auth', `${initialRequest.url.host} redirects to a login form.`)
        : createSuccess({ via, page, content: converted.value });
    }
    const { url } = converted.value;
    const refreshFailure = tracker.trackUrl(url, page);
    if (refreshFailure) return refreshFailure;
    const isSameOrigin = url.origin === page.url.origin && url.origin === request.url.origin;
    request = { ...request, url, headers: isSameOrigin ? request.headers : {} };
  }
  return createFailure('bad_reply', `${initialRequest.url.host} redirected more than ${maxRedirects} times.`);
}

/** Reads `page` again through the API of the software that served it. Resolves to undefined if there is no reader for that. */
async function runDetectedReader(
  page: RawPage,
  request: ReadRequest,
  tracker: RedirectTracker,
  runtime: Runtime,
  call: CallContext,
): Promise<Result<ReaderResult> | undefined> {
  const siteReader = detectSiteReader(page);
  if (!siteReader) return undefined;
  const siteRequest = {
    ...request,
    url: page.url,
    headers: page.url.origin === request.url.origin ? request.headers : {},
  };
  return call.recordAttempt(siteReader.name, () =>
    call.withTimeout(call.getRemainingMs() * TIMEOUT_FRACTIONS.site, (siteCall) =>
      runReader({ ...siteReader, kind: 'site' }, siteRequest, tracker, runtime, siteCall),
    ),
  );
}

/** `HttpClient` rate-limits single requests. A browser or site reader run also counts as one page request to `url`. */
async function readWithRateLimit(
  step: ReaderStep,
  url: URL,
  readPage: () => Promise<Result<RawPage>>,
  { rateLimiter, config }: Runtime,
  call: CallContext,
): Promise<Result<RawPage>> {
  if (step.name === 'browser') return rateLimiter.runLimited(buildHostRateLimit(url, config), call, readPage);
  const failure = step.kind === 'site' && (await rateLimiter.waitForInterval(buildHostRateLimit(url, config), call));
  return failure || readPage();
}
