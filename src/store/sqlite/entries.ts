import { createHash } from 'node:crypto';
import type { StoreNamespace } from '../store.ts';
import type { SqliteSession } from './connection.ts';

const TIMESTAMP_DIGITS = 15;

export interface StoredEntry {
  expiresAt: number;
  /** SQLite detects a corrupt page structure but not a changed value, and a citation needs the exact text. */
  checksum: string;
  /** UTF-8. */
  value: Uint8Array;
}

/** The v1 file store used the same checksum, so its entries import unchanged. */
function computeChecksum(expiresAt: number, value: Uint8Array): string {
  const timestamp = String(expiresAt).padStart(TIMESTAMP_DIGITS, '0');
  return createHash('sha256').update(timestamp).update(value).digest('hex').slice(0, 16);
}

export function createStoredEntry(value: Uint8Array, expiryTime: number): StoredEntry {
  const expiresAt = Math.min(Math.ceil(expiryTime), 10 ** TIMESTAMP_DIGITS - 1);
  return { expiresAt, checksum: computeChecksum(expiresAt, value), value };
}

export const hasValidChecksum = ({ expiresAt, checksum, value }: StoredEntry): boolean =>
  checksum === computeChecksum(expiresAt, value);

export function selectEntry(
  session: SqliteSession,
  namespace: StoreNamespace,
  keyHash: string,
): StoredEntry | undefined {
  return session
    .prepareStatement('SELECT expiresAt, checksum, value FROM entries WHERE namespace = ? AND keyHash = ?')
    .get(namespace, keyHash) as StoredEntry | undefined;
}

export function upsertEntry(
  session: SqliteSession,
  namespace: StoreNamespace,
  keyHash: string,
  entry: StoredEntry,
): void {
  session
    .prepareStatement(
      "REPLACE INTO entries (namespace, keyHash, expiresAt, checksum, value) VALUES (?, ?, ?, ?, ifnull(?, x''))",
    )
    .run(namespace, keyHash, entry.expiresAt, entry.checksum, entry.value);
}

export function deleteEntry(session: SqliteSession, namespace: StoreNamespace, keyHash: string): void {
  session.prepareStatement('DELETE FROM entries WHERE namespace = ? AND keyHash = ?').run(namespace, keyHash);
}
