import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { getComponentDirectory } from '../../config/optional-components.ts';
import type { Config, ReaderName } from '../../config/settings.ts';
import { UsageError } from '../../core/result.ts';
import { assertServiceIsProxied } from '../../net/proxy-selection.ts';
import { findSiteReader, type SiteReader } from '../sites/registry.ts';
import type { ReaderChoice } from '../types.ts';
import type { ReadPage } from './reader.ts';

/** A reader's module is imported only when the chain reaches it. */
export const READER_LOADERS: Record<ReaderName, () => Promise<ReadPage>> = {
  direct: async () => (await import('./direct.ts')).readDirectly,
  browser: async () => (await import('./browser/browser-reader.ts')).readWithBrowser,
  crawl4ai: async () => (await import('./crawl4ai.ts')).readWithCrawl4ai,
  tavily: async () => (await import('./tavily.ts')).readWithTavily,
  jina: async () => (await import('./jina.ts')).readWithJina,
  archive: async () => (await import('./archive.ts')).readFromArchive,
};

/** One reader in the chain for a URL. */
export interface ReaderStep extends Pick<SiteReader, 'name' | 'load' | 'isAuthoritative' | 'credentialSetting'> {
  /** A `local` reader contacts only the page's origin. A `site` API or a `hosted` service receives the URL. */
  kind: 'local' | 'site' | 'hosted';
  /** The user did not list this reader, so it runs only for a URL known to be public, and no time is reserved for it. */
  isImplicitFallback?: boolean;
}

/** Counts only `lookglass install browser`: a clone can resolve the package although the user has not opted in. */
export const isBrowserInstalled = (): boolean =>
  existsSync(join(getComponentDirectory('browser'), 'node_modules', 'playwright-core'));

const isLocalReader = (name: ReaderName): boolean => name === 'direct' || name === 'browser';

/** Returns the readers that the `via` option and the `readers` setting select, in order. */
export function selectReaderNames(via: ReaderChoice, { readers }: Config): ReaderName[] {
  if (via === 'browser' && readers?.length && !readers.some(isLocalReader)) {
    throw new UsageError('via: "browser" contacts the site, but the readers setting lists neither direct nor browser.');
  }
  if (via !== 'auto') return [via];
  if (readers?.length) return [...new Set(readers)];
  return isBrowserInstalled() ? ['direct', 'browser'] : ['direct'];
}

/** Builds the reader chain for `url`. Throws `UsageError` for invalid settings, before any request is sent. */
export function buildReaderSteps(url: URL, via: ReaderChoice, config: Config): ReaderStep[] {
  const names = selectReaderNames(via, config);
  if (names.includes('crawl4ai') && !config['crawl4ai.url']) {
    throw new UsageError('readers lists crawl4ai, but crawl4ai.url (LOOKGLASS_CRAWL4AI_URL) is not set.');
  }
  const steps = names.flatMap((name): ReaderStep[] => {
    if (name === 'crawl4ai' || name === 'tavily') assertServiceIsProxied(config, 'fetch', name);
    const step: ReaderStep = { name, kind: isLocalReader(name) ? 'local' : 'hosted', load: READER_LOADERS[name] };
    const siteReader = name === 'direct' && findSiteReader(url);
    return siteReader ? [{ ...siteReader, kind: 'site' }, step] : [step];
  });
  if (via !== 'auto' || config.readers?.length) return steps;
  return [...steps, { name: 'archive', kind: 'hosted', load: READER_LOADERS.archive, isImplicitFallback: true }];
}
