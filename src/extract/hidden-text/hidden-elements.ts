import type { Span } from '../../text/sentences.ts';
import { normalizeDom } from '../html/normalize/normalize-dom.ts';
import { getTextContent } from '../html/parse/dom.ts';
import { parseHtml } from '../html/parse/parse-html.ts';
import { findParagraphEnd, isAtLineStart, type MarkdownToken } from './scan-markdown.ts';

interface Element {
  /** The start tag. */
  tag: string;
  start: number;
  /** Undefined if the element is not closed. */
  end: number | undefined;
}

/** `template` with an attribute is a Vue slot, whose content is rendered. */
const UNRENDERED_TAG = /^<(?:script\b|style\b|template>)/i;
const STYLING_ATTRIBUTE = /\s(?:hidden\b|(?:style|class|id|color)\s*=)/i;
/** An image is visible whatever its text color and font size. */
const HIDDEN_BOX = /\shidden\b|display\s*:\s*none/i;
const VOID_TAG = /^<(?:img|br|hr|input|embed|source)\b|\/>$/i;
/** The normalizer restores hidden text on a page that has little else, which must not happen to a probe. */
const VISIBLE_PARAGRAPH = `<p>${'This sentence is visible. '.repeat(4)}</p>`;
const MIN_VISIBLE_PARAGRAPHS = 30;
/** The normalizer also keeps a short label for screen readers. */
const PROBE_SUFFIX = 'is a sentence that is too long to be the label of a control.';

/**
 * Returns the members of `elements` whose content the HTML converter drops, so that both formats hide the same text.
 * Each becomes a `div` with the same attributes and ancestors, around a numbered probe.
 */
function selectHiddenElements(elements: Element[], styleElements: string): Set<Element> {
  if (elements.length === 0) return new Set();
  const openElementEnds: number[] = [];
  let body = VISIBLE_PARAGRAPH.repeat(MIN_VISIBLE_PARAGRAPHS);
  for (const [index, { tag, start, end }] of elements.entries()) {
    for (; (openElementEnds.at(-1) ?? Infinity) <= start; openElementEnds.pop()) body += '</div>';
    body += `${tag.replace(/^<[\w-]+/, '<div').replace(/\/>$/, '>')}Probe ${index} ${PROBE_SUFFIX}`;
    openElementEnds.push(end ?? start);
  }
  const page = parseHtml(`<!doctype html>${styleElements}<body>${body}`);
  normalizeDom(page);
  const visibleIndexes = new Set(getTextContent(page.body).match(/(?<=Probe )\d+/g));
  return new Set(elements.filter((_, index) => !visibleIndexes.has(`${index}`)));
}

/** Maps each start tag that is closed to the end of its end tag. */
function matchEndTags(tokens: MarkdownToken[]): Map<MarkdownToken, number> {
  const openTagsByName = new Map<string, MarkdownToken[]>();
  const endsByStartTag = new Map<MarkdownToken, number>();
  for (const token of tokens) {
    const openTags = token.tagName && openTagsByName.getOrInsert(token.tagName.toLowerCase(), []);
    if (!openTags) continue;
    const startTag = token.kind === 'end-tag' ? openTags.pop() : void openTags.push(token);
    if (startTag) endsByStartTag.set(startTag, token.end);
  }
  return endsByStartTag;
}

/**
 * Returns the ranges of the HTML elements in `markdown` that a renderer would not show, in order and without nested ones.
 * @param showsScripts The site escapes `script` and `style` tags, so their content is visible.
 */
export function findHiddenElements(markdown: string, tokens: MarkdownToken[], showsScripts: boolean): Span[] {
  const endsByStartTag = matchEndTags(tokens);
  const elements = tokens
    // A capitalized name such as `Tab` is an MDX component, whose properties are not HTML attributes.
    .filter(({ kind, tagName = '' }) => kind === 'start-tag' && !/^[A-Z][a-z]/.test(tagName))
    .map((token): Element => {
      const tag = markdown.slice(token.start, token.end);
      return { tag, start: token.start, end: VOID_TAG.test(tag) ? token.end : endsByStartTag.get(token) };
    });
  const isUnrendered = ({ tag, end }: Element): boolean =>
    !showsScripts && UNRENDERED_TAG.test(tag) && end !== undefined;
  const styleElements = elements
    .filter((element) => /^<style/i.test(element.tag) && isUnrendered(element))
    .map(({ start, end }) => markdown.slice(start, end));
  const styledElements = elements.filter(({ tag }) => (VOID_TAG.test(tag) ? HIDDEN_BOX : STYLING_ATTRIBUTE).test(tag));
  const hiddenElements = selectHiddenElements(styledElements, styleElements.join(''));

  const spans: Span[] = [];
  for (const element of elements) {
    const { tag, start, end } = element;
    if (start < (spans.at(-1)?.end ?? 0) || !(hiddenElements.has(element) || isUnrendered(element))) continue;
    const isOpenBlock = /^<div/i.test(tag) && isAtLineStart(markdown, start);
    spans.push({ start, end: end ?? (isOpenBlock ? markdown.length : findParagraphEnd(markdown, start)) });
  }
  return spans;
}
