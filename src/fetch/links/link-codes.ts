// A link code replaces a link's URL in the text for a model. It is a hash of the URL instead of an index, so it
// is the same in every view and version of a page.
import { hash } from 'node:crypto';
import { replaceProseLinks } from '../../text/links.ts';

const CODE_LENGTH = 4;
/** The shortest URL that a code replaces. */
const MIN_URL_CHARS = 16;

/** Captures a page's URL or source id, and the code that follows it. */
export const LINK_CODE_REFERENCE = /^([^#]+)(?:#[^#]*)?(#~[\da-z]{4})$/;

const computeLinkCode = (href: string): string =>
  `#~${(Number.parseInt(hash('sha256', href).slice(0, 8), 16) % 36 ** CODE_LENGTH).toString(36).padStart(CODE_LENGTH, '0')}`;

/** A link to another origin keeps its URL, because the host decides whether to trust it and to follow it. */
function replaceSameOriginTargets(markdown: string, pageUrl: string, replaceTarget: (href: string) => string): string {
  const prefix = `${URL.parse(pageUrl)?.origin}/`;
  const replaceLinks = (text: string): string =>
    replaceProseLinks(text, (link, label, target) => {
      const suffix = link.slice(link.indexOf('[') + label.length + 3 + target.length);
      const newTarget = target.startsWith(prefix) && target.length >= MIN_URL_CHARS ? replaceTarget(target) : target;
      // A label may contain an image.
      return `${link.startsWith('!') ? '!' : ''}[${replaceLinks(label)}](${newTarget}${suffix}`;
    });
  return replaceLinks(markdown);
}

/** Replaces the URL of each link to the origin of `pageUrl` with its code. */
export const encodeLinks = (markdown: string, pageUrl: string): string =>
  replaceSameOriginTargets(markdown, pageUrl, computeLinkCode);

/** Returns the URLs that `encodeLinks` replaces with `code`. There are several only if their hashes collide. */
export function decodeLink(markdown: string, pageUrl: string, code: string): string[] {
  const hrefs = new Set<string>();
  replaceSameOriginTargets(markdown, pageUrl, (href) => {
    hrefs.add(href);
    return href;
  });
  return [...hrefs].filter((href) => computeLinkCode(href) === code);
}
