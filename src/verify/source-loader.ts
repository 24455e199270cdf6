import type { CallContext } from '../core/call-context.ts';
import type { SourceVersion } from '../store/source-record.ts';
import { computeSourceId, type SourceRepository } from '../store/source-repository.ts';
import { findSchemelessUrls } from './answer/bare-urls.ts';
import { type CitationTarget, findIdCandidates, type KnownSources, resolveTargetId } from './answer/citation-syntax.ts';
import type { CitedSources } from './check-answer.ts';
import {
  hasFullText,
  isLoadedSource,
  type LoadedSource,
  type LoadedSourceVersion,
  type SourceLookup,
} from './loaded-source.ts';

/** Applies separately to the id candidates and the URL candidates of one answer. */
const MAX_CANDIDATE_LOOKUPS = 2000;

const compareVersions = (a: SourceVersion, b: SourceVersion): number =>
  Number(a.kind === 'snippet') - Number(b.kind === 'snippet') ||
  Number(Boolean(a.archivedAt)) - Number(Boolean(b.archivedAt)) ||
  Date.parse(b.readAt) - Date.parse(a.readAt);

/** Does all the store I/O of one verify call, and reads each record and text at most once. */
export class SourceLoader {
  readonly #repository: SourceRepository;
  readonly #call: CallContext;
  readonly #lookups = new Map<string, Promise<SourceLookup>>();
  readonly #texts = new Map<string, Promise<string | undefined>>();

  constructor(repository: SourceRepository, call: CallContext) {
    this.#repository = repository;
    this.#call = call;
  }

  #loadRecord(id: string): Promise<SourceLookup> {
    return this.#lookups.getOrInsertComputed(id, async () => {
      const record = await this.#repository.getSource(id, this.#call);
      if (!record.ok) return 'unavailable';
      if (!record.value) return 'unknown';
      const { url, versions, goneAt } = record.value;
      return { id, url, versions: versions.toSorted(compareVersions), goneAt };
    });
  }

  async #loadTexts(source: LoadedSource, versionCount: number): Promise<LoadedSource> {
    const loadVersion = async (version: SourceVersion): Promise<LoadedSourceVersion> => ({
      ...version,
      text: await this.#texts.getOrInsertComputed(version.hash, (hash) => this.#repository.getText(hash, this.#call)),
    });
    return { ...source, versions: await Promise.all(source.versions.slice(0, versionCount).map(loadVersion)) };
  }

  /** Returns the sources that this call has looked up and those read recently, without their texts. */
  async #loadRecentRecords(): Promise<LoadedSource[]> {
    const recentIds = await this.#repository.listRecentIds(this.#call);
    const ids = [...new Set([...this.#lookups.keys(), ...recentIds])];
    return (await Promise.all(ids.map((id) => this.#loadRecord(id)))).filter(isLoadedSource);
  }

  /** Looks up the words of `answer` that may be source ids or schemeless URLs, which the parser cannot decide alone. */
  async loadKnownSources(answer: string): Promise<KnownSources> {
    const findSourceUrls = async (words: string[], toId: (word: string) => string): Promise<Map<string, string>> => {
      const lookups = await Promise.all(
        words.slice(0, MAX_CANDIDATE_LOOKUPS).map((word) => this.#loadRecord(toId(word))),
      );
      return new Map(
        lookups.flatMap((lookup, index) => (isLoadedSource(lookup) ? [[words[index] ?? '', lookup.url ?? '']] : [])),
      );
    };
    const [urlsById, urls] = await Promise.all([
      findSourceUrls(findIdCandidates(answer), (id) => id),
      findSourceUrls(findSchemelessUrls(answer), (url) => computeSourceId(new URL(`https://${url}`))),
    ]);
    return { ids: new Set(urlsById.keys()), urls };
  }

  async loadCitedSources(targets: CitationTarget[]): Promise<CitedSources> {
    const loadEntry = async (id: string): Promise<[string, SourceLookup]> => {
      const lookup = await this.#loadRecord(id);
      return [id, isLoadedSource(lookup) ? await this.#loadTexts(lookup, lookup.versions.length) : lookup];
    };
    const lookups = new Map(await Promise.all([...new Set(targets.map(resolveTargetId))].map(loadEntry)));
    const unknownTargets = targets.filter(
      (target) => !target.isOptional && lookups.get(resolveTargetId(target)) === 'unknown',
    );
    const knownSources = unknownTargets.some(({ kind }) => kind === 'id') ? await this.#loadRecentRecords() : [];
    const isStoreWritable = unknownTargets.length === 0 || (await this.#repository.isWritable(this.#call));
    return { lookups, knownIds: knownSources.map(({ id }) => id), isStoreWritable };
  }

  /** Returns the latest version of each cited or recently read source whose hash satisfies `shouldLoad`. */
  async loadSearchCandidates(shouldLoad: (hash: string) => boolean): Promise<LoadedSource[]> {
    const sources = (await this.#loadRecentRecords()).filter(
      ({ versions: [latest] }) => latest && shouldLoad(latest.hash),
    );
    return Promise.all(sources.map((source) => this.#loadTexts(source, 1)));
  }

  /** Returns the URL to fetch for `target`, or undefined if its page is in the store or cannot be fetched. */
  async findUnreadUrl(target: CitationTarget): Promise<string | undefined> {
    const lookup = await this.#loadRecord(resolveTargetId(target));
    if (lookup === 'unavailable' || target.isOptional) return undefined;
    const source = lookup === 'unknown' ? undefined : await this.#loadTexts(lookup, 1);
    if (source && !source.goneAt && hasFullText(source) && source.versions[0]?.text !== undefined) return undefined;
    return target.kind === 'url' ? target.target.split('#')[0] : (source?.url ?? undefined);
  }
}
