import { hash } from 'node:crypto';
import type { CallContext } from '../core/call-context.ts';
import { createSuccess, type Result } from '../core/result.ts';
import { getCanonicalPageKey, stripSectionFragment } from '../core/url.ts';
import { hasUrlCredentials, stripUrlCredentials } from '../core/url-credentials.ts';
import { createStoreFailure } from './probe-store.ts';
import {
  buildUpdatedRecord,
  parseRecord,
  RECORD_FORMAT,
  type SourceInput,
  type SourceRecord,
  type SourceVersion,
  stripRecordCredentials,
} from './source-record.ts';
import { hasEntry, SOURCE_TTL_MS, type Store, StoreError, tryGetJson, trySetJson, waitForStore } from './store.ts';
import { withTenantPrefix } from './store-decorators.ts';
import { WriteRetryQueue } from './write-retry-queue.ts';

/** The longest time that a killed writer can block the next one. */
const LOCK_TTL_MS = 2000;
const RECENT_IDS_KEY = 'recent sources';
const RECENT_IDS_TTL_MS = 24 * 3600 * 1000;
const MAX_RECENT_IDS = 24;

type RecentIds = { pages?: string[]; hits?: string[] };
type SourceContent = Omit<SourceInput, 'url' | 'aliases'>;
type UrlsById = Map<string, string | null>;

export const isSourceId = (text: string): boolean => /^s[\da-z]{7}$/.test(text);

export function hashToSourceId(identity: string): string {
  // A hexadecimal digest avoids the allocation of a Buffer, which takes longer than the hash.
  const digest = hash('sha256', identity);
  const readHex = (start: number, end: number): number => Number.parseInt(digest.slice(start, end), 16);
  return `s${readHex(0, 2) % 10}${(readHex(2, 14) % 36 ** 6).toString(36).padStart(6, '0')}`;
}

/** Returns a short id that is equal, in every process, for all equivalent forms of `url`. */
export const computeSourceId = (url: URL): string => hashToSourceId(getCanonicalPageKey(url));

/** Two characters of the id, which one URL in 1,296 shares, so the persistent store does not identify a private page. */
const getPrivateMarkerKey = (id: string): string => `private source ${id.slice(-2)}`;

/**
 * Resolves to whether it wrote. A lock serializes writers across processes, so that no version is lost.
 * @param precondition Must resolve before the write. The first read runs concurrently with it.
 */
async function updateRecord(
  store: Store,
  id: string,
  buildRecord: (stored: SourceRecord | undefined) => SourceRecord | undefined,
  precondition?: Promise<unknown>,
): Promise<boolean> {
  const computeUpdate = async (): Promise<SourceRecord | undefined> =>
    buildRecord(parseRecord(await store.get('sources', id)));
  const [firstUpdate] = await Promise.all([computeUpdate(), precondition]);
  if (!firstUpdate) return false;
  const lockKey = `source ${id}`;
  const deadline = Date.now() + 2 * LOCK_TTL_MS;
  while (!(await store.tryLock(lockKey, LOCK_TTL_MS)) && Date.now() < deadline) {
    await new Promise((resolve) => setTimeout(resolve, 5));
  }
  const record = await computeUpdate();
  if (record) await store.set('sources', id, JSON.stringify(record), SOURCE_TTL_MS);
  await store.set('state', lockKey, '', 0);
  return record !== undefined;
}

/**
 * The sources of one tenant. Public sources go to `store`. Private ones (private hosts, and requests with the
 * caller's headers or with credentials in the URL) go to `privateStore`, which does not outlive the process.
 */
export class SourceRepository {
  readonly #store: Store;
  readonly #privateStore: Store;
  readonly #retryQueue: WriteRetryQueue;
  /** Serializes updates of the recent ids, because a search saves all its hits concurrently. */
  #lastRecentIdsUpdate: Promise<void> = Promise.resolve();
  readonly #pendingRecentIds = new Map<Store, { id: string; listName: keyof RecentIds }[]>();

  constructor(store: Store, privateStore: Store, retryQueue = new WriteRetryQueue()) {
    this.#store = store;
    this.#privateStore = privateStore;
    this.#retryQueue = retryQueue;
  }

  /** Returns an isolated repository on the same stores. The retry queue, and so its memory limit, is shared. */
  forTenant(tenantId: string): SourceRepository {
    const store = withTenantPrefix(this.#store, tenantId);
    return new SourceRepository(store, withTenantPrefix(this.#privateStore, tenantId), this.#retryQueue);
  }

  /** Never rejects: an unavailable store must not fail a search or a fetch, so the write is queued for retry. */
  async saveSource(source: SourceInput, visibility: 'public' | 'private', call?: CallContext): Promise<void> {
    const store = visibility === 'private' || hasUrlCredentials(source.url) ? this.#privateStore : this.#store;
    const urlsById = new Map<string, string>();
    // A citation link has no credentials, so the source is also saved under that form of its URL.
    const strippedUrls = new Set([source.url, ...(source.aliases ?? [])]).values().map(stripUrlCredentials);
    for (const href of new Set([source.url, ...strippedUrls])) {
      const parsedUrl = URL.parse(href);
      const url = parsedUrl && stripSectionFragment(parsedUrl);
      if (url) urlsById.getOrInsert(computeSourceId(url), url.href);
    }
    if (visibility === 'private')
      await Promise.all(
        urlsById
          .keys()
          .map((id) => trySetJson(this.#store, 'state', getPrivateMarkerKey(id), true, SOURCE_TTL_MS, call)),
      );
    const writeSource = (): Promise<void> => this.#writeSource(store, urlsById, source);
    await waitForStore(writeSource(), call, 0.5).catch(() =>
      this.#retryQueue.enqueueWrite({ store, urlsById, textLength: source.text?.length ?? 0, writeSource }),
    );
  }

  /** Records that the page at `url` no longer exists, if it is a source. Never rejects. */
  async markSourceGone(url: URL, call?: CallContext): Promise<void> {
    const goneAt = new Date().toISOString();
    const updates = [this.#privateStore, this.#store].map((store) =>
      updateRecord(store, computeSourceId(url), (stored) =>
        stored?.format === RECORD_FORMAT && !stored.goneAt ? { ...stored, goneAt } : undefined,
      ),
    );
    // An unavailable store must not replace the fetch's own failure.
    await waitForStore(Promise.all(updates), call, 0.5).catch(() => undefined);
  }

  /** Stores a library user's `content` under every id in `urlsById`. Rejects when the store is unavailable. */
  saveUserSource(urlsById: UrlsById, content: SourceContent): Promise<void> {
    const strippedUrls = urlsById.entries().map(([id, url]) => [id, url && stripUrlCredentials(url)] as const);
    return this.#writeSource(this.#store, new Map(strippedUrls), content);
  }

  /**
   * Returns the private versions of source `id` followed by its public ones, or undefined if it was never saved.
   * Fails if the public record is unreadable or still queued, unless a private page can be checked instead.
   */
  async getSource(id: string, call?: CallContext): Promise<Result<SourceRecord | undefined>> {
    const privateRecord = stripRecordCredentials(await this.#readRecord(this.#privateStore, id));
    try {
      const record = stripRecordCredentials(await waitForStore(this.#readRecord(this.#store, id), call, 0.5));
      if (!record || !privateRecord) return createSuccess(record ?? privateRecord);
      const versions = [...privateRecord.versions, ...record.versions];
      return createSuccess({ ...record, ...privateRecord, url: privateRecord.url ?? record.url, versions });
    } catch (error) {
      const hasPrivatePage = privateRecord?.versions.some(({ kind }) => kind !== 'snippet');
      return hasPrivatePage ? createSuccess(privateRecord) : createStoreFailure(error);
    }
  }

  /** Unlike `getSource`, keeps the credentials of a private URL, and finds a source whose write is still queued. */
  async getSourceUrl(id: string, call?: CallContext): Promise<Result<string | undefined>> {
    const privateRecord = await this.#readRecord(this.#privateStore, id);
    const url = privateRecord?.url ?? this.#retryQueue.findPendingUrl(this.#store, id);
    if (url) return createSuccess(url);
    const source = await this.getSource(id, call);
    return source.ok ? createSuccess(source.value?.url ?? undefined) : source;
  }

  /** Resolves to undefined if the text was evicted or the store is unavailable. */
  async getText(textHash: string, call?: CallContext): Promise<string | undefined> {
    const privateText = await this.#privateStore.get('texts', textHash);
    return privateText ?? waitForStore(this.#store.get('texts', textHash), call, 1).catch(() => undefined);
  }

  /** Lists recently saved ids, pages before search hits. Best effort: it only helps to suggest a claim's source. */
  async listRecentIds(call?: CallContext): Promise<string[]> {
    const lists = await Promise.all(
      [this.#privateStore, this.#store].map((store) => tryGetJson<RecentIds>(store, 'state', RECENT_IDS_KEY, call)),
    );
    return lists.flatMap((recentIds) => [...(recentIds?.pages ?? []), ...(recentIds?.hits ?? [])]);
  }

  /** Whether any process may have saved `id` as a private source. It has false positives. */
  async mayBePrivate(id: string, call?: CallContext): Promise<boolean> {
    return (await tryGetJson<boolean>(this.#store, 'state', getPrivateMarkerKey(id), call)) === true;
  }

  /** If the store rejects writes, a missing record does not prove that its source was never read. */
  isWritable(call?: CallContext): Promise<boolean> {
    return waitForStore(this.#store.set('state', 'verify probe', '1', 1000), call, 0.5).then(
      () => true,
      () => false,
    );
  }

  /** Stops retrying the queued writes of all tenants. The stores stay open. */
  close(): void {
    this.#retryQueue.discardWrites();
  }

  async #readRecord(store: Store, id: string): Promise<SourceRecord | undefined> {
    const isQueued = store === this.#store && this.#retryQueue.findPendingUrl(store, id);
    if (isQueued) throw new StoreError(`the record of ${id} is not written yet`);
    const json = await store.get('sources', id);
    const record = parseRecord(json);
    if (json === undefined || record?.format === RECORD_FORMAT) return record;
    throw new StoreError(`the record of ${id} is unreadable`);
  }

  async #writeSource(store: Store, urlsById: UrlsById, content: SourceContent): Promise<void> {
    const { text, title, author, published, via, kind, archivedAt, part } = content;
    const updateRecords = (version?: SourceVersion, precondition?: Promise<unknown>): Promise<boolean[]> =>
      Promise.all(
        [...urlsById].map(([id, url]) =>
          updateRecord(store, id, (stored) => buildUpdatedRecord(stored, url, version), precondition),
        ),
      );
    if (text === undefined) return void (await updateRecords());
    const textHash = hash('sha256', text);
    const writeText = (): Promise<void> => store.set('texts', textHash, text, SOURCE_TTL_MS);
    // The text is written first, so that no reader finds a version without one. This also restores an evicted text.
    const wasTextWritten = hasEntry(store, 'texts', textHash).then(async (hasText) => {
      if (!hasText) await writeText();
      return !hasText;
    });
    const readAt = new Date().toISOString();
    const version = { hash: textHash, kind, via, title, author, published, readAt, archivedAt, part };
    const [wasUpdated, isNewText] = await Promise.all([updateRecords(version, wasTextWritten), wasTextWritten]);
    if (!wasUpdated.includes(true)) return;
    // The text must not expire before the record that was just refreshed.
    if (!isNewText) await writeText();
    await this.#addRecentId(store, urlsById.keys().next().value ?? '', kind === 'snippet' ? 'hits' : 'pages');
  }

  #addRecentId(store: Store, id: string, listName: keyof RecentIds): Promise<void> {
    const pendingIds = this.#pendingRecentIds.getOrInsert(store, []);
    pendingIds.push({ id, listName });
    const updateLists = async (): Promise<void> => {
      // An earlier update has also written this id.
      if (pendingIds.length === 0) return;
      const recentIds = (await tryGetJson<RecentIds>(store, 'state', RECENT_IDS_KEY)) ?? {};
      for (const pending of pendingIds.splice(0)) {
        const ids = new Set([pending.id, ...(recentIds[pending.listName] ?? [])]);
        recentIds[pending.listName] = [...ids].slice(0, MAX_RECENT_IDS);
      }
      await trySetJson(store, 'state', RECENT_IDS_KEY, recentIds, RECENT_IDS_TTL_MS);
    };
    this.#lastRecentIdsUpdate = this.#lastRecentIdsUpdate.then(updateLists);
    return this.#lastRecentIdsUpdate;
  }
}
