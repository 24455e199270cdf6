import type { CallContext } from '../core/call-context.ts';
import { createSuccess, type Failure, type Result } from '../core/result.ts';
import type { WorkerTask } from '../core/worker-pool.ts';
import { convertDocument } from '../extract/convert-document.ts';
import type { Extracted } from '../extract/types.ts';
import type { Runtime } from '../runtime.ts';
import { tryGetJson, trySetJson, waitForStore } from '../store/store.ts';
import { CONTINUATION_TTL_MS, type LoadedPage } from './cache/page-cache.ts';
import { parseRangeFragment, selectReleaseRangeTask } from './release-range-task.ts';

/** The main content of a page, the whole page, or the section of either that a fragment selects. */
type PageVariant = Pick<Extracted, 'markdown' | 'omittedChars' | 'section' | 'image' | 'notices'>;
type VariantRequest = { isWholePage: boolean; fragment: string };
type VariantRuntime = Pick<Runtime, 'store' | 'privateStore' | 'workers'>;

/** Finding a heading in a longer text on the main thread would block a server's other calls. */
const MAX_INLINE_CHARS = 1_000_000;

export const selectFragmentTask: WorkerTask<
  Pick<Extracted, 'markdown' | 'anchors'> & { fragment: string },
  string | null
> = {
  name: 'select-fragment',
  shouldOffload: ({ markdown }) => markdown.length > MAX_INLINE_CHARS,
  async load() {
    const { selectFragment } = await import('./fragment.ts');
    return ({ markdown, fragment, anchors }) => createSuccess(selectFragment(markdown, fragment, anchors));
  },
};

/** Returns `document` unchanged if `fragment` selects nothing. */
async function narrowToFragment(
  document: Extracted,
  fragment: string,
  workers: Runtime['workers'],
  call: CallContext,
): Promise<Result<PageVariant>> {
  const { markdown, anchors } = document;
  const section = await workers.runTask(selectFragmentTask, { markdown, fragment, anchors }, call);
  if (!section.ok) return section;
  return createSuccess(
    section.value === null ? document : { markdown: section.value, omittedChars: 0, section: fragment },
  );
}

/**
 * Returns the requested variant of a page. One that needs the source is converted once and then cached.
 * @returns `undefined` if the source is needed and was evicted from the cache.
 */
export async function getPageVariant(
  page: LoadedPage,
  request: VariantRequest,
  runtime: VariantRuntime,
  call: CallContext,
): Promise<Result<PageVariant> | undefined> {
  const { fragment } = request;
  const range = parseRangeFragment(fragment);
  if (!range) return getSectionVariant(page, request, runtime, call);
  // Main-content selection can take a changelog's short sections for boilerplate.
  let failure: Failure | undefined;
  for (const isWholePage of new Set([request.isWholePage, true])) {
    const variant = await getSectionVariant(page, { isWholePage, fragment: '' }, runtime, call);
    if (!variant?.ok) return variant;
    const releases = await runtime.workers.runTask(
      selectReleaseRangeTask,
      { markdown: variant.value.markdown, range },
      call,
    );
    if (!releases.ok) failure ??= releases;
    else if (releases.value) return createSuccess({ markdown: releases.value, omittedChars: 0, section: fragment });
  }
  return failure ?? getSectionVariant(page, request, runtime, call);
}

async function getSectionVariant(
  { entry, source: downloadedSource, isPrivate }: LoadedPage,
  { isWholePage, fragment }: VariantRequest,
  { store: publicStore, privateStore, workers }: VariantRuntime,
  call: CallContext,
): Promise<Result<PageVariant> | undefined> {
  const { mainContent, format, contentType, sourceKey, finalUrl } = entry;
  const isHtml = format === 'html';
  const isContentOnly = isHtml && entry.isContentOnly;
  const isPointer = !isHtml && fragment.startsWith('/');
  const fileName = new URL(finalUrl).pathname;
  if (!fragment && (!isWholePage || isContentOnly || !sourceKey)) return createSuccess(mainContent);
  if (format === 'text' && isPointer)
    return convertDocument({ format, body: mainContent.markdown, contentType }, { fragment, fileName }, workers, call);
  if (!sourceKey) return narrowToFragment(mainContent, fragment, workers, call);

  const store = isPrivate ? privateStore : publicStore;
  const view = isWholePage || isContentOnly ? 'whole' : 'main';
  const variantKey = `${sourceKey} ${view} #${fragment}`;
  const cachedVariant = await tryGetJson<PageVariant>(store, 'cache', variantKey, call);
  if (typeof cachedVariant?.markdown === 'string') return createSuccess(cachedVariant);

  const source = downloadedSource ?? (await waitForStore(store.get('cache', sourceKey), call).catch(() => undefined));
  if (source === undefined) return undefined;
  const body = format === 'archive' ? Buffer.from(source, 'base64') : source;
  const url = fragment ? new URL(`#${fragment}`, finalUrl).href : finalUrl;
  const converted = await convertDocument({ format, body }, { url, view, fragment, fileName }, workers, call);
  if (!converted.ok) return converted;
  // A model sees heading text, not element ids, so an unknown id is tried as a heading.
  // `#L10` is excluded for HTML, whose lines do not correspond to those of the markdown.
  const shouldMatchHeading = fragment && !converted.value.section && !(isHtml && /^L\d/.test(fragment));
  const variant = shouldMatchHeading ? await narrowToFragment(converted.value, fragment, workers, call) : converted;
  if (variant.ok) await trySetJson(store, 'cache', variantKey, variant.value, CONTINUATION_TTL_MS, call);
  return variant;
}
