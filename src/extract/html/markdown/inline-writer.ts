import { stripInvisibleCharacters } from '../../invisible-characters.ts';
import { HINT_ICON } from '../parse/class-hints.ts';
import {
  CONTAINS_CODE,
  CONTAINS_HEADING,
  CONTAINS_TEXT,
  collapseWhitespace,
  type DomNode,
  findClosest,
  findDescendant,
  getOnlyChild,
  getTextContent,
  NEEDS_SPACING,
} from '../parse/dom.ts';
import { TAG_BLOCK } from '../parse/tags.ts';
import { escapeMarkdownText, formatCodeSpan } from './escape.ts';
import type { LinkResolver } from './link-resolver.ts';
import { MarkdownBuffer } from './markdown-buffer.ts';

export interface MarkdownOptions {
  linkResolver: LinkResolver;
  /** The page loads a TeX renderer, so `\(...\)` in its text is a formula. */
  hasTexRenderer: boolean;
  /** Same-page links are worth their length only when part of the page is omitted. */
  keepsSamePageLinks: boolean;
}

const EMPHASIS_DELIMITERS = new Map(
  Object.entries({ b: '**', strong: '**', i: '*', em: '*', del: '~~', s: '~~', strike: '~~' }),
);
/** Matches text that may need escaping, whitespace collapsing or removal of invisible characters. */
const NEEDS_NORMALIZATION =
  /[^ -)+-;=-[^a-}\xa1-\xac\xae-\u034e\u0370-\u061b\u2010-\u2027\u3001-\u3163\u4e00-\ud7ff]| {2}/;
const isSpace = (code: number): boolean =>
  code <= 32 || code === 0xa0 || (code >= 0x2000 && code <= 0x200a) || code === 0x202f || code === 0x3000;
const isDigit = (code: number): boolean => code >= 48 && code <= 57;
const isLowercase = (code: number): boolean => code >= 97 && code <= 122;
const isUppercase = (code: number): boolean => code >= 65 && code <= 90;

const isStruckThrough = ({ name }: DomNode): boolean => EMPHASIS_DELIMITERS.get(name) === '~~';

/** In a heading or term, a word styled differently from the adjacent word is a badge, such as a type after a name. */
const isBadge = (node: DomNode, previous: DomNode): boolean =>
  node.classHints !== null &&
  previous.classHints !== null &&
  node.className !== previous.className &&
  /^[a-z]{3}/.test(getTextContent(node, 40)) &&
  /\w{2}$/.test(getTextContent(previous, 200));

/** Adjacent numbers with different styles, such as an old and a new price, must not merge into one. */
const isSeparateNumber = (node: DomNode, previous: DomNode): boolean =>
  node.name !== 'sup' &&
  node.name !== 'sub' &&
  node.className !== previous.className &&
  /^\p{Sc}?\d/u.test(getTextContent(node, 4));

/** Writes text and inline elements: emphasis, links, images and code. */
export abstract class InlineWriter {
  private readonly options: MarkdownOptions;
  protected buffer = new MarkdownBuffer();
  /** In a heading, term or label, blocks continue on the same line and bold is redundant. */
  protected isSingleLine = false;
  protected isInCell = false;
  private isInLink = false;
  /** The URL of a link around several blocks, which is applied to their heading. */
  protected pendingHeadingUrl = '';
  /** Two elements are adjacent with no whitespace, although a stylesheet may separate them. */
  private isAtElementBoundary = false;

  constructor(options: MarkdownOptions) {
    this.options = options;
  }

  protected abstract writeBlockElement(node: DomNode): void;

  protected writeChildren(parent: DomNode): void {
    for (let node = parent.firstChild; node; node = node.next) {
      if (node.name === '#text') this.writeText(node.text);
      else if (node.tagFlags & TAG_BLOCK) this.writeBlockElement(node);
      else {
        const previous = node.previous;
        if (node.flags & NEEDS_SPACING || (node.name === 'a' && previous?.name === 'a')) this.buffer.requestSpace();
        else if (previous && previous.name !== '#text' && (node.classHints || previous.classHints)) {
          if (
            (this.isSingleLine && isBadge(node, previous)) ||
            (isDigit(this.buffer.lastCharCode) && isSeparateNumber(node, previous))
          )
            this.buffer.requestSpace();
          else this.isAtElementBoundary = true;
        }
        this.writeInlineElement(node);
        if (node.flags & NEEDS_SPACING) this.buffer.requestSpace();
      }
    }
  }

  protected writeText(rawText: string): void {
    const { buffer } = this;
    let start = 0;
    let end = rawText.length;
    while (start < end && isSpace(rawText.charCodeAt(start))) start++;
    while (end > start && isSpace(rawText.charCodeAt(end - 1))) end--;
    if (start) buffer.requestSpace();
    let text = rawText.slice(start, end);
    if (NEEDS_NORMALIZATION.test(text))
      text = escapeMarkdownText(collapseWhitespace(stripInvisibleCharacters(text)), this.options.hasTexRenderer);
    if (this.isInLink && /[[\]]/.test(text) && !/^[^[\]]*(?:\[[^[\]]*\][^[\]]*)+$/.test(text))
      text = text.replace(/[[\]]/g, '\\$&');
    if (text) {
      if (this.isAtElementBoundary) {
        const [lastCharCode, nextCharCode] = [buffer.lastCharCode, text.charCodeAt(0)];
        if (
          (isLowercase(lastCharCode) && (isUppercase(nextCharCode) || isDigit(nextCharCode))) ||
          ((isDigit(lastCharCode) || (isUppercase(lastCharCode) && isLowercase(text.charCodeAt(1)))) &&
            isUppercase(nextCharCode))
        )
          buffer.requestSpace();
      }
      buffer.writeInline(text, !this.isInCell);
    }
    this.isAtElementBoundary = false;
    if (end < rawText.length) buffer.requestSpace();
  }

  protected writeSpan(node: DomNode, open: string, close = open): void {
    const isAlreadyOpen = this.buffer.hasOpenSpan(open);
    if (!isAlreadyOpen) this.buffer.openSpan(open, close);
    this.writeChildren(node);
    if (!isAlreadyOpen) this.buffer.closeSpan();
  }

  protected writeInlineElement(node: DomNode): void {
    const { buffer } = this;
    const { name } = node;
    if (name === 'span') this.writeChildren(node);
    else if (name === 'a') this.writeLink(node);
    else if (name === 'br' && this.isSingleLine) buffer.requestSpace();
    else if (name === 'br') buffer.writeLineBreak();
    else if (name === 'img') this.writeImage(node);
    else if (name === 'code' || name === 'kbd' || name === 'samp' || name === 'tt') this.writeCode(node);
    else if (name === 'sup' || name === 'sub') this.writeSuperOrSubscript(node);
    else if (name === 'q') this.writeSpan(node, '“', '”');
    else if (name === 'rt') this.writeSpan(node, '(', ')');
    else if (name === '#formula') buffer.writeInline(`$${node.text}$`);
    else if (name === '#mark' || name === '#markup') buffer.writeInline(node.text);
    else this.writeEmphasis(node);
  }

  private writeEmphasis(node: DomNode): void {
    const delimiter = EMPHASIS_DELIMITERS.get(node.name);
    const isPunctuation =
      node.firstChild === node.lastChild && node.firstChild?.text.length === 1 && /\W/.test(node.firstChild.text);
    // After the asterisk of a pointer type, another asterisk would change the type.
    const followsAsterisk = delimiter?.[0] === '*' && node.previous?.text.endsWith('*');
    const shouldOmitDelimiter =
      isPunctuation ||
      followsAsterisk ||
      (delimiter === '**' && this.isSingleLine) ||
      (node.flags & CONTAINS_HEADING && delimiter !== '~~');
    // Between asterisks, a placeholder such as `<mode>` would be parsed as an HTML tag and hidden.
    if (delimiter === '*' && node.firstChild === node.lastChild && /^<[\w-]+>$/.test(node.firstChild?.text ?? ''))
      this.writeCode(node);
    else if (!delimiter || shouldOmitDelimiter) this.writeChildren(node);
    else this.writeSpan(node, delimiter);
  }

  private resolveLinkUrl(link: DomNode): string {
    const { linkResolver, keepsSamePageLinks } = this.options;
    const href = this.isInLink ? '' : linkResolver.resolveUrl(link.getAttribute('href'));
    return linkResolver.isSamePageUrl(href) && (!keepsSamePageLinks || this.isSingleLine || href.endsWith('#'))
      ? ''
      : href;
  }

  private writeLink(node: DomNode): void {
    const href = this.resolveLinkUrl(node);
    // An image that links to its larger version needs only one URL.
    if (!href || (!(node.flags & CONTAINS_TEXT) && /\.(?:png|jpe?g|gif|webp|svg)(?:\?|$)/i.test(href)))
      this.writeChildren(node);
    else if (node.flags & CONTAINS_HEADING) {
      this.pendingHeadingUrl = href;
      this.writeChildren(node);
      this.pendingHeadingUrl = '';
    } else if (!this.isSingleLine && node.firstChild === node.lastChild && node.firstChild?.text === href)
      this.buffer.writeInline(`<${href}>`);
    else this.writeLinkSpan(node, href);
  }

  protected writeLinkSpan(node: DomNode, href: string): void {
    this.isInLink = true;
    this.writeSpan(node, '[', `](${href})`);
    this.isInLink = false;
  }

  private writeImage(node: DomNode): void {
    const alt = collapseWhitespace(stripInvisibleCharacters(node.getAttribute('alt') ?? ''));
    const isIcon = node.hints & HINT_ICON || Number.parseInt(node.getAttribute('width') ?? '', 10) <= 48;
    if (alt && ((isIcon && /emoji|smil/.test(node.className)) || (alt.length < 3 && alt > '\u2000'))) {
      this.writeText(alt);
      return;
    }
    if (isIcon || (!alt && !findClosest(node, (ancestor) => ancestor.name === 'figure', 4))) return;
    // An image adds nothing to a link that has text.
    if (
      (this.isInLink || this.pendingHeadingUrl) &&
      (findClosest(node, (ancestor) => ancestor.name === 'a')?.flags ?? 0) & CONTAINS_TEXT
    )
      return;
    const label = alt
      .slice(0, 300)
      .replace(/[[\]`]/g, '')
      .replace(/\\(?!\w)/g, '\\\\');
    const imageUrl = this.options.linkResolver.resolveImageUrl(node);
    if (this.isInLink && !imageUrl) this.writeText(label);
    else if (label || imageUrl) this.buffer.writeInline(`![${label}](${imageUrl})`);
  }

  private writeCode(node: DomNode): void {
    if (
      node.flags & CONTAINS_CODE ||
      (node.name === 'kbd' && findDescendant(node, (descendant) => descendant.name === 'kbd', 4))
    ) {
      this.writeChildren(node);
      return;
    }
    if (findDescendant(node, isStruckThrough, 12)) {
      for (let child = node.firstChild; child; child = child.next) {
        if (isStruckThrough(child)) this.buffer.openSpan('~~');
        this.writeCode(child);
        if (isStruckThrough(child)) this.buffer.closeSpan();
      }
      return;
    }
    const code = stripInvisibleCharacters(getTextContent(node));
    if (!code) {
      if (node.firstChild) this.buffer.requestSpace();
      return;
    }
    const link = getOnlyChild(node);
    const href = link?.name === 'a' ? this.resolveLinkUrl(link) : '';
    if (this.buffer.lastCharCode === 96 || isSpace(node.firstChild?.text.charCodeAt(0) ?? 33))
      this.buffer.requestSpace();
    this.buffer.writeInline(href ? `[${formatCodeSpan(code)}](${href})` : formatCodeSpan(code));
    if (node.lastChild?.text.endsWith(' ')) this.buffer.requestSpace();
  }

  /** Writes `sup` or `sub`. Without a marker, 10^6 would read as 106. */
  private writeSuperOrSubscript(node: DomNode): void {
    const text = getTextContent(node, 24);
    const isFractionPart = /^\d+$/.test(text) && (node.name === 'sup' ? node.next : node.previous)?.text === '⁄';
    const needsNoMarker =
      !this.buffer.lastCharCode ||
      text.length > 24 ||
      isFractionPart ||
      /^(?:st|nd|rd|th|er?|[TS]M\W?|\W*|[[.,].*)$/.test(text) ||
      findDescendant(node, (descendant) => descendant.name === 'a' && this.resolveLinkUrl(descendant), 4);
    const marker = node.name === 'sup' ? '^' : '_';
    // The numerator of a mixed number must not merge with its integer part.
    if (isFractionPart && node.name === 'sup' && node.previous && /\d$/.test(getTextContent(node.previous)))
      this.writeSpan(node, ' ', '');
    else if (needsNoMarker) this.writeChildren(node);
    else if (/^[-−+]?\w+$/.test(text)) this.writeSpan(node, marker, '');
    else this.writeSpan(node, `${marker}(`, ')');
  }
}
