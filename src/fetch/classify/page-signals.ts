import { Parser } from 'htmlparser2';

/** The features of an HTML page that distinguish content from a bot challenge, an app shell or a redirect page. */
export interface PageSignals {
  /** The page has more text or elements than any of those. The scan stopped early, so other fields cover only its start. */
  isLong: boolean;
  title: string;
  /** All text that is visible without JavaScript, with one line per block element. */
  visibleText: string;
  /** `visibleText` without `noscript`, navigation, headers, footers and controls. */
  bodyText: string;
  /** Attribute values and inline scripts. A page that only quotes a vendor's marker has it in `visibleText` instead. */
  markup: string;
  /** The number of characters in links within navigation, headers and footers. */
  menuChars: number;
  /** The number of characters in footers, outside links. */
  footerChars: number;
  hasScript: boolean;
  /** The body has `code` or `pre` text, which is typical of an article about an error and not of an error page. */
  hasCode: boolean;
  /** The root element of a frontend framework exists and has no text. */
  hasEmptyMountPoint: boolean;
  /** An empty `div` has an id, by which a script could populate it. */
  hasEmptyContainer: boolean;
  /** The `content` attribute of the first meta refresh. */
  metaRefresh?: string | undefined;
  baseHref?: string | undefined;
}

interface OpenElement {
  tagName: string;
  isInvisible: boolean;
  isBoilerplate: boolean;
  isInNoscript: boolean;
  isInMenuLink: boolean;
  isInFooter: boolean;
  isScript: boolean;
  isMountPoint: boolean;
  isContainer: boolean;
  /** The document's running totals at the start tag. They are unchanged at the end tag if the element is empty. */
  startCharCount: number;
  startElementCount: number;
}

const MAX_SCANNED_CHARS = 2000;
const MAX_SCANNED_ELEMENTS = 4000;
const CHUNK_CHARS = 8192;
const INVISIBLE_TAGS = /^(script|style|template|svg)$/;
const BOILERPLATE_TAGS = /^(noscript|nav|header|footer|aside|button|select|dialog)$/;
const BOILERPLATE_NAMES = /(^| )((site-|page-)?(footer|navbar)|cookie[-_]?(banner|bar|notice|consent))( |$)/i;
/** The ids of these elements are generated from the page's text, so they are excluded from `markup`. */
const ANCHOR_TAGS = /^(h[1-6]|a|section|dt)$/;
const INLINE_TAGS = /^(a|b|i|em|strong|span|code|small|u|sup|sub)$/;
const MOUNT_POINT_IDS =
  /^(root|app|__next|__nuxt|___gatsby|__docusaurus|svelte|q-app|swagger-ui|(react|app|vue)-(root|app))$/;
const MOUNT_POINT_TAGS = /^(app-root|redoc|rapi-doc)$/;

const collapseWhitespaceRuns = (text: string): string =>
  text.replace(/\s+/g, (run) => (run.includes('\n') ? '\n' : ' ')).trim();

export function scanPageSignals(html: string): PageSignals {
  const signals: Omit<PageSignals, 'isLong'> = {
    title: '',
    visibleText: '',
    bodyText: '',
    markup: '',
    menuChars: 0,
    footerChars: 0,
    hasScript: false,
    hasCode: false,
    hasEmptyMountPoint: false,
    hasEmptyContainer: false,
  };
  const openElements: OpenElement[] = [];
  let elementCount = 0;
  let charCount = 0;
  const breakLineAtBlock = (tagName: string): void => {
    if (INLINE_TAGS.test(tagName)) return;
    signals.visibleText += '\n';
    signals.bodyText += '\n';
  };
  const parser = new Parser({
    onopentag(
      tagName,
      { id = '', class: classes = '', src, action, href, type = '', content, 'http-equiv': httpEquiv },
    ) {
      const parent = openElements.at(-1);
      elementCount++;
      breakLineAtBlock(tagName);
      const isScript = tagName === 'script' && /^$|script|module/i.test(type);
      openElements.push({
        tagName,
        isInvisible: parent?.isInvisible || INVISIBLE_TAGS.test(tagName),
        isBoilerplate:
          parent?.isBoilerplate ||
          BOILERPLATE_TAGS.test(tagName) ||
          (tagName === 'div' && BOILERPLATE_NAMES.test(`${id} ${classes}`)),
        isInNoscript: parent?.isInNoscript || tagName === 'noscript',
        isInMenuLink:
          parent?.isInMenuLink || (tagName === 'a' && parent?.isBoilerplate === true && !parent.isInNoscript),
        isInFooter: parent?.isInFooter || tagName === 'footer',
        isContainer: tagName === 'div' && id !== '',
        isMountPoint: MOUNT_POINT_IDS.test(id) || MOUNT_POINT_TAGS.test(tagName),
        isScript,
        startCharCount: charCount,
        startElementCount: elementCount,
      });
      const attributeValues = [
        !ANCHOR_TAGS.test(tagName) && id,
        classes,
        src,
        action,
        tagName === 'meta' && content,
        tagName === 'link' && href,
      ];
      signals.markup += ` ${attributeValues.filter(Boolean).join(' ')} `;
      signals.hasScript ||= isScript;
      if (tagName === 'base') signals.baseHref ??= href;
      // A refresh inside `noscript` targets an error page or a reduced version, while the page itself is often readable.
      if (tagName === 'meta' && httpEquiv?.toLowerCase() === 'refresh' && !parent?.isInNoscript) {
        signals.metaRefresh ??= content;
      }
    },
    ontext(rawText) {
      const parent = openElements.at(-1);
      if (parent?.isScript) signals.markup += rawText;
      else if (parent?.isInvisible) return;
      else if (parent?.tagName === 'title') signals.title += rawText;
      else {
        const text = rawText.replace(/\s+/g, ' ');
        charCount += text.trim().length;
        if (parent?.isInMenuLink) signals.menuChars += text.trim().length;
        else if (parent?.isInFooter) signals.footerChars += text.length;
        signals.visibleText += text;
        if (parent?.isBoilerplate) return;
        signals.bodyText += text;
        signals.hasCode ||= parent?.tagName === 'code' || parent?.tagName === 'pre';
      }
    },
    onclosetag(tagName) {
      breakLineAtBlock(tagName);
      const element = openElements.pop();
      if (element?.startCharCount !== charCount) return;
      const isChildless = element.startElementCount === elementCount;
      signals.hasEmptyContainer ||= element.isContainer && isChildless;
      signals.hasEmptyMountPoint ||= element.isMountPoint || (tagName === 'main' && isChildless);
    },
  });
  const isLong = (): boolean =>
    charCount - signals.menuChars > MAX_SCANNED_CHARS || elementCount > MAX_SCANNED_ELEMENTS;
  for (let offset = 0; offset < html.length && !isLong(); offset += CHUNK_CHARS) {
    parser.write(html.slice(offset, offset + CHUNK_CHARS));
  }
  if (!isLong()) parser.end();
  return {
    ...signals,
    isLong: isLong(),
    title: collapseWhitespaceRuns(signals.title),
    visibleText: collapseWhitespaceRuns(signals.visibleText),
    bodyText: collapseWhitespaceRuns(signals.bodyText),
  };
}
