import type { SourceVersion } from '../store/source-record.ts';
import type { CitedSource } from './types.ts';

export interface LoadedSourceVersion extends SourceVersion {
  /** Undefined until it is loaded, and if it was evicted or the store failed. */
  text?: string | undefined;
}

/** A source record as plain data, so that it can be sent to a worker. */
export interface LoadedSource {
  id: string;
  url: string | null;
  /** Live pages, then archived copies, then snippets, each newest first. */
  versions: LoadedSourceVersion[];
  goneAt?: string | undefined;
}

/** `unknown`: no source has the id. `unavailable`: the store could not be read. */
export type SourceLookup = LoadedSource | 'unknown' | 'unavailable';

export const isLoadedSource = (lookup: SourceLookup | undefined): lookup is LoadedSource => typeof lookup === 'object';

/** Whether more than a search snippet of `source` was read. */
export const hasFullText = (source: LoadedSource): boolean => source.versions.some(({ kind }) => kind !== 'snippet');

/** Returns the URL at which `version` can be opened: that of the capture, if it is an archived copy. */
export function getVersionUrl({ url }: LoadedSource, version: SourceVersion | undefined): string | null {
  const timestamp = version?.archivedAt?.replace(/\D/g, '').slice(0, 14);
  return url && timestamp ? `https://web.archive.org/web/${timestamp}/${url}` : url;
}

export function describeCitedSource({ id, url, versions: [latest] }: LoadedSource): CitedSource {
  const { title = null, published = null, kind = null, via = null, readAt = null, hash = null } = latest ?? {};
  return { id, url, title, published, kind, via, readAt, hash, archivedAt: latest?.archivedAt ?? null };
}
