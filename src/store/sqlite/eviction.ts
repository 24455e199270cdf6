import { yieldToEventLoop } from '../../core/clock.ts';
import { LOW_WATERMARK_RATIO } from '../store.ts';
import type { SqliteConnection, SqliteSession } from './connection.ts';

/** How long expired entries may stay on disk in a store that is not full. */
const MAX_EXPIRED_AGE_MS = 24 * 3600 * 1000;
const PAGES_PER_VACUUM_STEP = 256;

const SELECT_EVICTION_CANDIDATES = `
  SELECT id, expiresAt FROM entries WHERE expiresAt <= :now OR (:isFull AND namespace != 'state')
  ORDER BY expiresAt > :now, CASE namespace WHEN 'cache' THEN 0 WHEN 'texts' THEN 1 ELSE 2 END, id`;

const getFreePageCount = (session: SqliteSession): number => session.queryNumber('PRAGMA freelist_count');

const getUsedBytes = (session: SqliteSession): number =>
  (session.queryNumber('PRAGMA page_count') - getFreePageCount(session)) * session.queryNumber('PRAGMA page_size');

export function isEvictionDue(session: SqliteSession, maxBytes: number): boolean {
  const earliestExpiry = session.queryNumber('SELECT min(expiresAt) FROM entries') || Number.POSITIVE_INFINITY;
  return getUsedBytes(session) > maxBytes || earliestExpiry < Date.now() - MAX_EXPIRED_AGE_MS;
}

/** Returns the space of deleted entries to the file system. */
export async function releaseFreePages(connection: SqliteConnection): Promise<void> {
  const releaseSomePages = (session: SqliteSession): boolean => {
    session.database.exec(`PRAGMA incremental_vacuum(${PAGES_PER_VACUUM_STEP})`);
    return getFreePageCount(session) > 0 && session.queryNumber('PRAGMA auto_vacuum') > 0;
  };
  while (await connection.runWrite(releaseSomePages)) await yieldToEventLoop();
}

/** Deletes expired entries and then, if the store exceeded `maxBytes`, the oldest ones down to the low watermark. */
export async function evictEntries(connection: SqliteConnection, maxBytes: number): Promise<void> {
  // Lets a caller that does not await the eviction continue first.
  await yieldToEventLoop();
  const now = Date.now();
  const candidates = (await connection.runWrite((session) =>
    session.prepareStatement(SELECT_EVICTION_CANDIDATES).all({ now, isFull: Number(getUsedBytes(session) > maxBytes) }),
  )) as { id: number; expiresAt: number }[];
  let hasEnoughSpace = false;
  const batches = connection.writeInBatches(candidates, (session, { id, expiresAt }) => {
    hasEnoughSpace ||= expiresAt > now && getUsedBytes(session) <= maxBytes * LOW_WATERMARK_RATIO;
    if (hasEnoughSpace) return;
    // Since the query, another entry may have reused the id.
    session.prepareStatement('DELETE FROM entries WHERE id = ? AND expiresAt = ?').run(id, expiresAt);
  });
  for await (const _batch of batches) if (hasEnoughSpace) break;
  await releaseFreePages(connection);
}
