import { getUserDirectory } from '../config/directories.ts';
import type { Config } from '../config/settings.ts';
import { MemoryStore } from './memory-store.ts';
import { listQuarantinedDatabases } from './sqlite/database-file.ts';
import { SqliteStore } from './sqlite/sqlite-store.ts';
import type { Store } from './store.ts';
import { MemoryFallbackStore } from './store-decorators.ts';

const getStoreDirectory = (config: Config): string => config.storeDir ?? getUserDirectory('cache');

/**
 * Returns the configured store. No file or connection is opened until its first use.
 * @param evictsInBackground For a server. In a command, exiting would interrupt a background eviction.
 */
export function openStore(config: Config, evictsInBackground = false): Store {
  if (config.store === 'memory') return new MemoryStore(config['limits.store']);
  let store: Store | Promise<Store> | undefined;
  return new MemoryFallbackStore(() => {
    store ??=
      config.store === 'files'
        ? new SqliteStore(getStoreDirectory(config), config['limits.store'], evictsInBackground)
        : import('./valkey/valkey-store.ts').then(({ ValkeyStore }) => new ValkeyStore(new URL(config.store)));
    return store;
  });
}

/** Returns the store's directory or URL, without credentials. */
export function describeStoreLocation(config: Config): string {
  if (config.store === 'memory') return 'memory';
  if (config.store === 'files') return getStoreDirectory(config);
  const { protocol, host, pathname } = new URL(config.store);
  return `${protocol}//${host}${pathname}`;
}

/** Returns the paths of the corrupt databases that the configured store has quarantined. */
export function listCorruptDatabasePaths(config: Config): string[] {
  return config.store === 'files' ? listQuarantinedDatabases(getStoreDirectory(config)).map(({ path }) => path) : [];
}
