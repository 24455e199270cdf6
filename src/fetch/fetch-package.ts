// Implements `web_fetch` for a package URL.

import type { PageSizeName } from '../config/settings.ts';
import type { CallContext } from '../core/call-context.ts';
import { createSuccess, type Result } from '../core/result.ts';
import { loadPackage } from '../packages/load-package.ts';
import { isMemoryOnly } from '../packages/package-cache.ts';
import { formatPackageUrl, parsePackageUrl } from '../packages/package-url.ts';
import { getPackageDetails, listPackageNotices } from '../packages/views/describe-package.ts';
import { type PackageDocument, readPackageDocument } from '../packages/views/read-package.ts';
import type { Runtime } from '../runtime.ts';
import { computeSourceId } from '../store/source-repository.ts';
import { buildFailedResult } from './classify/failed-result.ts';
import { selectFragment } from './fragment.ts';
import type { FetchRequest, FetchResult } from './types.ts';
import { isCompleteView, type RenderedView, renderViewTask, resolveViewSize, type ViewRequest } from './view.ts';

/** Smaller than a page, because these are the best passages of all files instead of the matches in one. */
const ANSWER_CHARS_BY_SIZE: Record<PageSizeName, number> = { s: 2_000, m: 3_600, l: 10_000, full: 25_000 };

async function renderDocument(
  { markdown, answer, outline }: PackageDocument,
  request: ViewRequest,
  runtime: Runtime,
  call: CallContext,
): Promise<Result<RenderedView>> {
  if (answer && (request.page ?? 1) === 1) {
    const passages = { missing: answer.missing, complete: false, documentPages: 1 };
    return createSuccess({ markdown, view: 'main', page: 1, pages: 1, totalChars: answer.totalChars, passages });
  }
  const input =
    outline && request.view === 'outline'
      ? { markdown: outline, request: { ...request, view: 'main' as const } }
      : { markdown, request };
  const view = await runtime.workers.runTask(renderViewTask, { ...input, baseUrl: '' }, call);
  if (view.ok || view.reason !== 'no_match') return view;
  return { ...view, message: view.message.replace('The page', 'The package') };
}

export async function fetchPackage(
  text: string,
  request: FetchRequest,
  runtime: Runtime,
  call: CallContext,
): Promise<FetchResult> {
  const packageUrl = parsePackageUrl(text);
  if (!packageUrl.ok) return buildFailedResult(packageUrl, text.replace(/\?.*/s, ''), call);
  const { subpath } = packageUrl.value;
  const options = { noCache: request.noCache };
  const changes = packageUrl.value.version?.includes('..')
    ? await (await import('../packages/changes/load-changes.ts')).loadChanges(packageUrl.value, options, runtime, call)
    : undefined;
  if (changes && !changes.ok) return buildFailedResult(changes, formatPackageUrl(packageUrl.value), call);
  const loaded = changes
    ? createSuccess(changes.value.loaded)
    : await loadPackage(packageUrl.value, runtime, call, options);
  if (!loaded.ok) return buildFailedResult(loaded, formatPackageUrl(packageUrl.value), call);

  const { type, name, version, installedCopy, fetchedAt } = loaded.value;
  const url = formatPackageUrl({ type, name, version: changes?.value.range ?? version, subpath });
  const { query, find, hostLimit, size = runtime.config.size } = request;
  const answerLimit = { ...hostLimit, chars: Math.min(ANSWER_CHARS_BY_SIZE[size], hostLimit?.chars ?? Infinity) };
  const document = changes
    ? createSuccess<PackageDocument>({ markdown: changes.value.markdown, fragment: subpath })
    : await readPackageDocument(loaded.value, { subpath, query, find, answerLimit }, runtime, call);
  if (!document.ok) return buildFailedResult(document, url, call);
  const { fragment, scope } = document.value;
  const section = fragment ? selectFragment(document.value.markdown, fragment) : null;
  const markdown = section ?? document.value.markdown;
  const notices = changes?.value.notices ?? listPackageNotices(loaded.value, scope);
  if (fragment && !section)
    notices.push({ kind: 'info', message: 'The file has no such line or heading, so all of it is shown.' });

  const source = {
    url,
    title: `${name} ${changes?.value.range ?? version}`,
    author: null,
    published: null,
    via: installedCopy ? 'installed' : 'registry',
  };
  // Each query reads other text of the same source, so none supersedes another.
  const part = [subpath, query, find].some(Boolean)
    ? computeSourceId(new URL(`pkg:${encodeURIComponent(`${[subpath, query, find]}`)}`))
    : undefined;
  const isPrivate = [loaded.value, ...(changes?.value.packages ?? scope?.related ?? [])].some(({ privacy }) =>
    isMemoryOnly(privacy, runtime),
  );
  await runtime.sources.saveSource(
    { ...source, kind: 'page', text: markdown || undefined, part },
    isPrivate ? 'private' : 'public',
    call,
  );

  const view = await renderDocument(
    { ...document.value, markdown },
    { ...request, ...resolveViewSize(request.size, runtime.config.size) },
    runtime,
    call,
  );
  const common = {
    id: computeSourceId(new URL(url)),
    finalUrl: url,
    archivedAt: null,
    notices,
    package: getPackageDetails(loaded.value),
    cached: loaded.value.isFromCache ?? false,
  };
  if (!view.ok) return { ...buildFailedResult(view, url, call), ...common };
  const metadata = { ...source, ...common, fetchedAt, section: null, omittedChars: 0 };
  return {
    status: 'found',
    ...metadata,
    ...view.value,
    complete: isCompleteView(view.value, notices),
    attempts: call.attempts,
  };
}
