import { stripUrlCredentials } from '../core/url-credentials.ts';
import { SOURCE_TTL_MS } from './store.ts';

export const RECORD_FORMAT = 1;
/** A text that is returned again within this interval causes no write. */
const REFRESH_INTERVAL_MS = 3600 * 1000;
/** Per kind, so that many search snippets cannot displace a page. */
const MAX_VERSIONS_PER_KIND = 50;

/** Content that was returned to a caller and may be cited. */
export interface SourceInput {
  url: string;
  /** Other URLs of the same content, such as the target of a redirect. Each gets the text under its own id. */
  aliases?: string[];
  title: string | null;
  author?: string | null;
  published: string | null;
  /** The provider or reader that returned it. */
  via: string;
  /** A `record` is supplied by a library user. */
  kind: 'snippet' | 'page' | 'record';
  /** Undefined when the provider's terms allow storing only the id and URL. */
  text: string | undefined;
  /** The capture time, if the text is an archived copy. */
  archivedAt?: string;
  /** Names the section or view, if the text is not the page's main content. A text supersedes only the same part. */
  part?: string;
}

/** The metadata of one text that a source has had. */
export interface SourceVersion extends Omit<SourceInput, 'url' | 'aliases' | 'text'> {
  /** The SHA-256 of the text, which is its key in the `texts` namespace. */
  hash: string;
  /** When the text was last returned to a caller. */
  readAt: string;
}

export interface SourceRecord {
  format: number;
  url: string | null;
  /** Newest first. Empty when only the URL may be stored. */
  versions: SourceVersion[];
  /** When a fetch found that the page no longer exists. Cleared when the live page is read again. */
  goneAt?: string;
}

const getAgeMs = ({ readAt }: SourceVersion): number => Date.now() - Date.parse(readAt);

/** Returns undefined for a missing or corrupt record. A record in a later format is returned unvalidated. */
export function parseRecord(json: string | undefined): SourceRecord | undefined {
  try {
    const record = JSON.parse(json ?? '') as SourceRecord;
    const isValid = record.format === RECORD_FORMAT && Array.isArray(record.versions);
    return isValid || record.format > RECORD_FORMAT ? record : undefined;
  } catch {
    return undefined;
  }
}

export const stripRecordCredentials = (record: SourceRecord | undefined): SourceRecord | undefined =>
  record?.url ? { ...record, url: stripUrlCredentials(record.url) } : record;

const isSameVersion = (a: SourceVersion, b: SourceVersion): boolean =>
  a.hash === b.hash && a.kind === b.kind && a.title === b.title && a.archivedAt === b.archivedAt;

/** Returns the JSON of the newer record, extended with the page and snippet versions that only the older one has. */
export function mergeSourceRecords(newerJson: string, olderJson: string): string {
  const [newer, older] = [parseRecord(newerJson), parseRecord(olderJson)];
  if (newer?.format !== RECORD_FORMAT || older?.format !== RECORD_FORMAT) return newerJson;
  const missingVersions = older.versions.filter(
    (version) => version.kind !== 'record' && !newer.versions.some((other) => isSameVersion(version, other)),
  );
  return JSON.stringify({ ...newer, versions: [...newer.versions, ...missingVersions] });
}

/** Returns the record with `version` prepended, or undefined if `stored` needs no update. */
export function buildUpdatedRecord(
  stored: SourceRecord | undefined,
  url: string | null,
  version?: SourceVersion,
): SourceRecord | undefined {
  if (stored && (stored.format > RECORD_FORMAT || !version)) return undefined;
  if (!version) return { format: RECORD_FORMAT, url, versions: [] };
  const storedVersions = stored?.versions ?? [];
  const goneAt = version.kind === 'page' && !version.archivedAt ? undefined : stored?.goneAt;
  // A page that reverts to an earlier text must be written, because the order says which text is current.
  const latest = storedVersions.find(({ kind, part }) => kind === version.kind && part === version.part);
  if (latest && isSameVersion(version, latest) && getAgeMs(latest) < REFRESH_INTERVAL_MS && goneAt === stored?.goneAt)
    return undefined;
  // Every version of a page is retained, but a user-supplied record replaces its predecessor.
  const olderVersions = storedVersions.filter(
    (other) =>
      !(isSameVersion(version, other) && version.part === other.part) &&
      other.kind !== 'record' &&
      getAgeMs(other) < SOURCE_TTL_MS,
  );
  const countsByKind = { snippet: 0, page: 0, record: 0 };
  const versions = [version, ...olderVersions].filter(({ kind }) => ++countsByKind[kind] <= MAX_VERSIONS_PER_KIND);
  return { format: RECORD_FORMAT, url, versions, goneAt };
}
