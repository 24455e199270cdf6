import type { SettingKey } from '../../config/settings.ts';
import type { RawPage, ReadPage } from '../readers/reader.ts';
import { isDiscourseTopic } from './discourse-topic.ts';

/** Reads certain pages of one site through its API. */
export interface SiteReader {
  name: string;
  /** Matched against the host, without `www.`, followed by the path. The `direct` reader handles the site's other pages. */
  urlPattern: RegExp;
  /** Matched against the query string, to exclude page variants that the API does not provide. */
  excludedQueryPattern?: RegExp;
  /** A page that the API does not know does not exist. False for GitHub, where a repository may be private. */
  isAuthoritative?: boolean;
  /** The setting that gives the API access to private pages, for which the site responds with 404. */
  credentialSetting?: SettingKey;
  load(): Promise<ReadPage>;
}

/** First path segments that are not account names. */
const GITHUB_RESERVED_PATHS =
  'about|account|advisories|apps|codespaces|collections|customer-stories|enterprises?|events|features|login|marketplace|notifications|orgs|readme|resources|security|settings|site|solutions|sponsors|stars|topics|trending|user-attachments|users';
const COMMIT_SHA = '[\\da-f]{7,40}';
const GITHUB_ROUTES = [
  '(blob|raw)/.+/[^/]+',
  'tree/.+',
  '(issues|discussions)/\\d+',
  `pull/\\d+(/(files|changes)|/(commits|changes)/${COMMIT_SHA})?`,
  `commit/${COMMIT_SHA}`,
  'compare/.+\\.\\.\\..+(?<!\\.diff|\\.patch)',
  'releases(/latest|/tag/.+)?',
].join('|');

const SITE_READERS: SiteReader[] = [
  {
    name: 'github',
    urlPattern: new RegExp(`^github\\.com/(?!(${GITHUB_RESERVED_PATHS})/)[\\w-]+/[\\w.-]+(/(${GITHUB_ROUTES}))?/?$`),
    // Another tab of the repository page, such as the license, or a search in the releases.
    excludedQueryPattern: /[?&](tab=(?!readme)|q=)/,
    credentialSetting: 'github.token',
    load: async () => (await import('./github/router.ts')).readGitHubPage,
  },
  {
    name: 'stackexchange',
    urlPattern:
      /^(([\w-]+\.)*(stackoverflow|serverfault|superuser|askubuntu|stackapps)\.com|([\w-]+\.)+stackexchange\.com|(meta\.)?mathoverflow\.net)\/(questions|q|a)\/\d+(\/|$)/,
    isAuthoritative: true,
    load: async () => (await import('./stack-exchange.ts')).readStackExchangeThread,
  },
  {
    name: 'hackernews',
    urlPattern: /^news\.ycombinator\.com\/item$/,
    excludedQueryPattern: /^(?!.*[?&]id=\d{1,15}(&|$))/,
    load: async () => (await import('./hacker-news.ts')).readHackerNewsThread,
  },
  {
    name: 'wikipedia',
    // A colon without a following space marks a namespace, such as Category or File, whose pages are not articles.
    urlPattern: /^(?!www\.)[a-z-]+(\.m)?\.wikipedia\.org\/wiki\/(?![^:]*?(:|%3A)(?!_|%20))./i,
    excludedQueryPattern: /[?&](oldid|curid|diff|action|redirect|variant)=/,
    load: async () => (await import('./wikipedia.ts')).readWikipediaArticle,
  },
  {
    name: 'npm',
    urlPattern: /^npmjs\.(com|org)\/package\/((@|%40)[\w.-]+(\/|%2f))?[\w.-]+((\/v\/|@|%40)[\w.+-]+)?\/?$/i,
    excludedQueryPattern: /activeTab=(?!readme|dependencies|versions)/,
    isAuthoritative: true,
    load: async () => (await import('./npm.ts')).readNpmPackagePage,
  },
  {
    name: 'arxiv',
    urlPattern: /^(export\.)?arxiv\.org\/abs\/./,
    load: async () => (await import('./arxiv.ts')).readArxivPaper,
  },
];

/** Returns the reader for software that runs on any host, if the response of the `direct` reader identifies it. */
export function detectSiteReader(page: RawPage): Pick<SiteReader, 'name' | 'load'> | undefined {
  if (!isDiscourseTopic(page)) return undefined;
  return { name: 'discourse', load: async () => (await import('./discourse.ts')).readDiscourseTopic };
}

export function findSiteReader(url: URL): SiteReader | undefined {
  const hostAndPath = url.host.replace(/^www\./, '') + url.pathname;
  return SITE_READERS.find((site) => site.urlPattern.test(hostAndPath) && !site.excludedQueryPattern?.test(url.search));
}
