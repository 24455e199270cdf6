import type { Notice } from '../../core/notice.ts';
import type { Extracted, ExtractOptions } from '../types.ts';
import { computeStyle, parseDeclarations } from './normalize/css/computed-style.ts';
import { type DomNode, getTextContent } from './parse/dom.ts';
import { parseHtml } from './parse/parse-html.ts';

const FRAME_START_TAG = /<(?:i?frame\s|(?:embed|object)\s(?=[^<>]{0,500}pdf))[^<>]{0,2000}/gi;
/** Trackers, advertisements, share buttons and captchas. */
const WIDGET_URL =
  /googletagmanager|doubleclick\.|googlesyndication|adsystem|adserv|\/ads?\/|facebook\.com\/(?:plugins|tr)|platform\.twitter|ghbtns\.|captcha|\/sponsors\/|challenges\.cloudflare|consent/i;
/** Players, maps and promotions are no more part of an article's text than its images are. */
const MEDIA_URL =
  /\/\/[\w.-]{0,60}(?:youtube|vimeo|wistia|loom\.|dailymotion|spotify|soundcloud|acast|giphy|video|player|playlist|music|stream\.|maps\.|forms\.)|\/(?:maps|videos?|players?|vod|connect|donate)\b|widget/i;
const UNRENDERED_TAGS = /^(?:noscript|template|dialog)$/;
const BOILERPLATE_TAGS = /^(?:nav|aside|footer|header)$/;
const BOILERPLATE_NAME =
  /(?:^| )(?:sidebar|footer|widget|ads?|advert\w*|sponsor\w*|share|social|newsletter|modal|popup)(?:$|[ _-])/i;
/** A page with less text than this exists to show its frames, whatever they contain. */
const MAX_WRAPPER_CHARS = 300;
const INLINE_FRAME_NOTICE: Notice = {
  kind: 'omitted',
  message: 'The text of an inline frame (srcdoc) was not read. It has no URL: fetch the page with via: "browser".',
};

interface PageFrames {
  /** The http(s) URLs of the visible frames and embedded PDFs, each with whether it is in the page's boilerplate. */
  frames: Map<string, boolean>;
  /** Whether a visible frame in the page's content has text in its `srcdoc`. */
  hasInlineText: boolean;
}

function isHiddenElement(node: DomNode): boolean {
  const { box, isInvisible } = computeStyle(
    parseDeclarations(node.getAttribute('style') ?? ''),
    false,
    () => undefined,
  );
  const isTiny = ['width', 'height'].some((name) => /^[012](?:px)?$/.test(node.getAttribute(name) ?? ''));
  return (
    UNRENDERED_TAGS.test(node.name) ||
    node.getAttribute('hidden') !== undefined ||
    box !== 'visible' ||
    isInvisible ||
    isTiny
  );
}

const isBoilerplateElement = (node: DomNode): boolean =>
  BOILERPLATE_TAGS.test(node.name) || BOILERPLATE_NAME.test(`${node.className} ${node.getAttribute('id') ?? ''}`);

function getFrameSource(node: DomNode): string | undefined {
  if (!/^(?:i?frame|embed|object)$/.test(node.name)) return undefined;
  const source = ['data-src', 'src', 'data'].map((name) => node.getAttribute(name)).find(Boolean);
  return node.name.endsWith('frame') || /pdf/i.test(`${source} ${node.getAttribute('type')}`) ? source : undefined;
}

function findFrames(html: string, pageUrl: string | undefined): PageFrames {
  const frames = new Map<string, boolean>();
  let hasInlineText = false;
  const page = parseHtml(html);
  const baseHref = page.headElements.find((node) => node.name === 'base')?.getAttribute('href');
  const baseUrl = URL.parse(baseHref ?? '', pageUrl)?.href ?? pageUrl;
  const visitChildren = (parent: DomNode, isBoilerplate: boolean): void => {
    for (let node = parent.firstChild; node; node = node.next) {
      const source = getFrameSource(node);
      const inlineHtml = node.name === 'iframe' && node.getAttribute('srcdoc');
      if (!(source || inlineHtml || node.firstChild) || isHiddenElement(node)) continue;
      const url = source && URL.parse(source, baseUrl)?.href;
      const isInBoilerplate = isBoilerplate || isBoilerplateElement(node);
      if (url && /^https?:/.test(url) && !WIDGET_URL.test(url)) frames.getOrInsert(url, isInBoilerplate);
      // A frame with both attributes is a lazy loader, whose `srcdoc` is a placeholder.
      if (inlineHtml && !url && !isInBoilerplate)
        hasInlineText ||= /\p{L}/u.test(getTextContent(parseHtml(inlineHtml).body, MAX_WRAPPER_CHARS));
      visitChildren(node, isInBoilerplate);
    }
  };
  visitChildren(page.body, false);
  return { frames, hasInlineText };
}

/** Adds a notice for the frames in the page's content, and links to all its frames in the view `whole`. */
export function addFrameReferences(extracted: Extracted, html: string, { url, view }: ExtractOptions): Extracted {
  const { markdown } = extracted;
  const isTextFrame = (text: string): boolean => markdown.length < MAX_WRAPPER_CHARS || !MEDIA_URL.test(text);
  // Avoids a second parse for most pages that have a frame.
  const isCandidate = ([tag]: RegExpExecArray): boolean =>
    /(?:src|srcdoc|data)\s*=(?!["']?(?:about|javascript):)/i.test(tag) &&
    !WIDGET_URL.test(tag) &&
    (view === 'whole' || isTextFrame(tag));
  if (!html.matchAll(FRAME_START_TAG).some(isCandidate)) return extracted;

  const { frames, hasInlineText } = findFrames(html, url);
  const urls = [...frames].flatMap(([frameUrl, isBoilerplate]) =>
    !isBoilerplate && isTextFrame(frameUrl) ? [frameUrl] : [],
  );
  const linkedUrls = view === 'whole' ? [...frames.keys()] : markdown.trim() ? [] : urls;
  const links = linkedUrls.map((frameUrl) => `[Frame](${frameUrl.replaceAll('(', '%28').replaceAll(')', '%29')})`);
  const message =
    urls.length === 1
      ? 'The content of a frame was not read: fetch its URL, which is below.'
      : `The content of ${urls.length} frames was not read: fetch their URLs, which are below and in the view "links".`;
  const notices: Notice[] = [];
  if (urls.length > 0) notices.push({ kind: 'omitted', message, urls });
  if (hasInlineText) notices.push(INLINE_FRAME_NOTICE);
  return {
    ...extracted,
    ...(links.length > 0 && { markdown: [markdown.trimEnd(), ...links].filter(Boolean).join('\n\n') }),
    ...(notices.length > 0 && { notices: [...(extracted.notices ?? []), ...notices] }),
  };
}
