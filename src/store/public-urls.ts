import type { CallContext } from '../core/call-context.ts';
import { computeSourceId } from './source-repository.ts';
import { type Store, tryGetJson, trySetJson } from './store.ts';

const MARKER_TTL_MS = 7 * 24 * 3600 * 1000;

const buildMarkerKey = (url: URL): string => `listed ${computeSourceId(url)}`;

/** Records that the default keyless search providers returned `url`, which proves that it is public. */
export function markUrlAsPublic(store: Store, url: URL, call: CallContext): Promise<void> {
  return trySetJson(store, 'cache', buildMarkerKey(url), true, MARKER_TTL_MS, call);
}

/** Only a known public URL may be sent to the archive as an implicit fallback. False if the store is unavailable. */
export async function isKnownPublicUrl(store: Store, url: URL, call: CallContext): Promise<boolean> {
  return (await tryGetJson<boolean>(store, 'cache', buildMarkerKey(url), call)) === true;
}
