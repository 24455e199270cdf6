import type { IndexSource } from './indexes/index-reader.ts';

export interface RobotsRules {
  isAllowed(url: URL): boolean;
  sitemapUrls: string[];
}

const PRODUCT_TOKEN = 'lookglass';
/** RFC 9309 lets a client ignore what follows the first 500 KiB. */
const MAX_ROBOTS_CHARS = 512_000;

/** Loads robots.txt without the rules that cover `namedRoot`, which the user chose: sites disallow their old versions. */
export async function loadRobotsRules(source: Pick<IndexSource, 'loadFile'>, namedRoot: string): Promise<RobotsRules> {
  const robotsUrl = new URL('/robots.txt', namedRoot).href;
  const text = await source.loadFile(robotsUrl, (file) => file.text.slice(0, MAX_ROBOTS_CHARS));
  if (!text) return { isAllowed: () => true, sitemapUrls: [] };
  const { default: parseRobots } = await import('robots-parser');
  const lines = text.split(/\r\n|\r|\n/);
  let robots = parseRobots(robotsUrl, text);
  // Each pass removes one rule. The bound keeps a file that repeats the rule from taking quadratic time.
  for (let pass = 0; pass < 10 && robots.isAllowed(namedRoot, PRODUCT_TOKEN) === false; pass++) {
    lines[robots.getMatchingLineNumber(namedRoot, PRODUCT_TOKEN) - 1] = 'Disallow:';
    robots = parseRobots(robotsUrl, lines.join('\n'));
  }
  return { isAllowed: (url) => robots.isAllowed(url.href, PRODUCT_TOKEN) !== false, sitemapUrls: robots.getSitemaps() };
}
