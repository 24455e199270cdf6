import { HINT_COLLAPSIBLE, HINT_MATH, HINT_SCREEN_READER, HINT_TAB_LIST } from '../parse/class-hints.ts';
import {
  CONTAINS_BLOCK,
  CONTAINS_CODE,
  CONTAINS_HEADING,
  CONTAINS_MAIN,
  CONTAINS_MASK,
  CONTAINS_TABLE,
  CONTAINS_TEXT,
  collapseWhitespace,
  createElement,
  type DomNode,
  findClosest,
  findDescendants,
  getTextContent,
  HAS_HIDDEN_ATTRIBUTE,
  IS_COLLAPSED,
  isBlankText,
  MAX_DOM_DEPTH,
  TEXT_NODE,
} from '../parse/dom.ts';
import type { HtmlDocument } from '../parse/parse-html.ts';
import { TAG_BLOCK, TAG_HEADING, TAG_NON_TEXT, TAG_PREFORMATTED } from '../parse/tags.ts';
import { moveBadgesBelowHeading } from './badges.ts';
import {
  convertCodeVariants,
  convertLineNumberTable,
  convertReadOnlyField,
  convertToCodeBlock,
  isLineNumberGutter,
} from './code/code-blocks.ts';
import { convertStyledCode, isCodeBlockCandidate } from './code/styled-code.ts';
import {
  hasVisibleDescendant,
  isCollapsed,
  isContentOfEmptyMain,
  isFallbackContent,
  isScriptRevealedContent,
} from './collapsed-content.ts';
import type { ComputedStyle } from './css/computed-style.ts';
import { UNKNOWN_COLOR, WHITE } from './css/css-color.ts';
import { type InheritedStyle, inheritStyle } from './css/inherited-style.ts';
import { Stylesheet } from './css/stylesheet.ts';
import {
  applyAriaRole,
  clearPermalink,
  convertNewlinesToBreaks,
  copyLazyImageUrl,
  duplicatesScreenReaderLabel,
  finalizeElement,
  isPermalink,
  isUiControl,
  markScreenReaderLabel,
  strikeText,
} from './elements.ts';
import { decodeObfuscatedEmail } from './email-obfuscation.ts';
import { type FootnoteReference, linkFootnotes, parseFootnoteReference } from './footnotes.ts';
import { replaceIconsWithText } from './icons.ts';
import { convertFormula, convertFormulaImage } from './math.ts';
import { convertSvg } from './svg-labels.ts';
import { convertJavadocGrid, isTableCell } from './tables.ts';
import { addPanelLabel, markCollapsedPanels, moveTabLabelsToPanels } from './tabs.ts';
import { insertTaskMarker, readTaskState } from './task-lists.ts';
import { attachShadowRoots, fillSuspensePlaceholder } from './web-components.ts';

/** A hidden element that is restored at `placeholder` if it turns out to be the page's content. */
interface DeferredElement {
  node: DomNode;
  placeholder: DomNode;
  inherited: InheritedStyle;
  depth: number;
}

/** One traversal that removes invisible nodes and rewrites code, formulas, tabs and tables to a canonical form. */
class DomNormalizer {
  readonly footnoteReferences: FootnoteReference[] = [];
  private readonly headings: DomNode[] = [];
  private readonly page: HtmlDocument;
  private readonly stylesheet: Stylesheet;
  private readonly deferredElements: DeferredElement[] = [];
  private visibleChars = 0;
  private hasVisibleH1 = false;
  /** The last converted code block, if it was a `textarea`. */
  private previousTextarea: DomNode | null = null;

  constructor(page: HtmlDocument) {
    this.page = page;
    this.stylesheet = new Stylesheet(page);
  }

  normalizeBody(): void {
    const { page, stylesheet } = this;
    const visible = { isInvisible: false, hasTinyFont: false, isUnreadable: false, isStruckThrough: false };
    const background = stylesheet.isIncomplete ? UNKNOWN_COLOR : WHITE;
    let inherited: InheritedStyle = { ...visible, color: UNKNOWN_COLOR, background, preservesNewlines: false };
    // Some pages hide `html` or `body` until a script has run, so the visibility of these two is ignored.
    for (const node of [page.root, page.body])
      inherited = { ...inheritStyle(inherited, node, stylesheet.getStyle(node), stylesheet), ...visible };
    this.visitChildren(page.body, inherited, 0);
    // A restored element may contain further deferred elements.
    for (let pass = 0; pass < 3; pass++) this.restoreDeferredContent(this.visibleChars);
    for (const heading of this.headings) moveBadgesBelowHeading(heading);
  }

  private restoreDeferredContent(visibleChars: number): void {
    const footnotes = new Set(this.footnoteReferences.map(({ target }) => target));
    for (const { node, placeholder, inherited, depth } of this.deferredElements.splice(0)) {
      const isContent =
        node.name === 'noscript'
          ? isFallbackContent(node, placeholder, visibleChars)
          : isScriptRevealedContent(node, visibleChars, this.hasVisibleH1) || isContentOfEmptyMain(node, placeholder);
      if (isContent) {
        placeholder.adoptChildren(node);
        this.visitRestoredElement(placeholder, inherited, depth);
      } else if (footnotes.size) {
        // A click on its marker shows a hidden footnote. It is placed after the paragraph, which it must not split.
        const paragraph = findClosest(placeholder.parent, ({ tagFlags }) => tagFlags & TAG_BLOCK);
        const anchor = paragraph?.name === 'p' ? paragraph : placeholder;
        for (const footnote of footnotes.has(node) ? [node] : findDescendants(node, (inner) => footnotes.has(inner))) {
          if (anchor === placeholder) anchor.parent?.insertChild(footnote, anchor);
          else anchor.parent?.insertChild(footnote);
          this.visitRestoredElement(footnote, inherited, depth);
        }
      }
    }
  }

  private visitRestoredElement(node: DomNode, inherited: InheritedStyle, depth: number): void {
    node.setTagName('div');
    this.visitChildren(node, inherited, depth);
    for (let ancestor = node.parent; ancestor; ancestor = ancestor.parent)
      ancestor.flags |= CONTAINS_BLOCK | (node.flags & CONTAINS_MASK);
  }

  private visitChildren(parent: DomNode, inherited: InheritedStyle, depth: number): void {
    for (let node = parent.firstChild; node; node = node.next) {
      if (node.name !== '#text' && !decodeObfuscatedEmail(node)) {
        if (this.visitElement(node, inherited, depth + 1))
          parent.flags |= (node.flags & CONTAINS_MASK) | getContentFlags(node);
        // An invisible cell is emptied, not removed, so that the following cells stay in their columns.
        else if (isTableCell(node) && this.stylesheet.getStyle(node)?.isInvisible) node.removeChildren();
        else node.remove();
      } else if (!isBlankText(node.text)) {
        if (inherited.isUnreadable) node.remove();
        else {
          parent.flags |= CONTAINS_TEXT;
          this.visibleChars += node.text.length;
          if (inherited.isStruckThrough) node = strikeText(node);
          else if (inherited.preservesNewlines) node = convertNewlinesToBreaks(node);
        }
      }
      // Removals leave consecutive whitespace nodes, which every later sibling lookup would have to skip.
      else if (node.previous?.name === '#text' && isBlankText(node.previous.text)) node.remove();
    }
  }

  /** Queues `node` for `restoreDeferredContent`. Returns false so that the caller removes it from the tree. */
  private deferElement(node: DomNode, inherited: InheritedStyle, depth: number): false {
    const placeholder = node.firstChild && node.parent?.insertChild(createElement('span'), node);
    if (placeholder) this.deferredElements.push({ node, placeholder, inherited, depth });
    return false;
  }

  /** Returns whether `node` stays in the tree. */
  private visitElement(node: DomNode, parentStyle: InheritedStyle, depth: number): boolean {
    const { page, stylesheet } = this;
    if (node.name === 'source' || node.name === 'noscript') copyLazyImageUrl(node);
    if (node.tagFlags & TAG_NON_TEXT) return false;
    if (node.name === 'template') {
      fillSuspensePlaceholder(node, page);
      return false;
    }
    if (node.name === 'noscript') return this.deferElement(node, parentStyle, depth);
    if (depth > MAX_DOM_DEPTH + 32) node.convertToLeaf(TEXT_NODE, ` ${getTextContent(node)} `);
    let style = stylesheet.getStyle(node, parentStyle.isUnreadable || parentStyle.preservesNewlines);
    const isHidden = node.flags & HAS_HIDDEN_ATTRIBUTE || style?.box === 'hidden';
    if (isHidden || style?.isInvisible) {
      if (isCollapsed(node, stylesheet)) {
        node.flags |= IS_COLLAPSED;
        style = undefined;
      } else if (isHidden || !hasVisibleDescendant(node, stylesheet))
        return this.deferElement(node, parentStyle, depth);
    }
    if (style?.box === 'clipped' || (node.hints & HINT_SCREEN_READER && !/not-sr-only/.test(node.className))) {
      if (!(node.flags & (IS_COLLAPSED | CONTAINS_MAIN)) && !markScreenReaderLabel(node)) return false;
      style = undefined;
    }
    const inherited = inheritStyle(parentStyle, node, style, stylesheet);
    if (node.role) applyAriaRole(node);
    if (isLineNumberGutter(node)) return false;
    const isTextarea = node.name === 'textarea';
    if (!inherited.isUnreadable) {
      if ((isTextarea || node.name === 'input') && !node.firstChild?.text.includes('\n') && convertReadOnlyField(node))
        return true;
      if (node.name === 'pre' && convertCodeVariants(node, stylesheet)) return true;
    }
    if (!inherited.isUnreadable && this.convertCodeOrFormula(node, style)) {
      // Some highlighters put a selectable plain copy of the code in a `textarea` before the highlighted one.
      const textarea = this.previousTextarea;
      if (textarea && collapseWhitespace(textarea.text) === collapseWhitespace(node.text)) textarea.remove();
      this.previousTextarea = isTextarea ? node : null;
      return node.text !== '';
    }
    const footnoteReference = parseFootnoteReference(node, page);
    if (footnoteReference) this.footnoteReferences.push(footnoteReference);
    else if (isUiControl(node)) return false;
    if (isPermalink(node)) clearPermalink(node);
    if (duplicatesScreenReaderLabel(node)) return false;
    if (node.role === 'tablist' || node.hints & HINT_TAB_LIST) moveTabLabelsToPanels(node, page);
    if (node.name === 'div' && (node.hints & HINT_COLLAPSIBLE || node.role === 'tabpanel')) addPanelLabel(node);
    if (node.classHints?.hasClass('summary-table')) convertJavadocGrid(node);
    if (isTableCell(node)) replaceIconsWithText(node, page);
    if (node.name === 'svg') return !inherited.isUnreadable && convertSvg(node);
    if (node.name === 'dialog' && node.getAttribute('open') === undefined) return false;
    if (node.name === 'input') return false;
    if (node.name === 'img') return !inherited.isUnreadable;
    if (node.name === 'h1') this.hasVisibleH1 = true;
    if (node.tagFlags & TAG_HEADING && node.name !== 'h1') this.headings.push(node);
    const isTaskDone = node.name === 'li' ? readTaskState(node) : undefined;
    this.visitChildren(node, inherited, depth);
    if (isTaskDone !== undefined) insertTaskMarker(node, isTaskDone);
    finalizeElement(node, style);
    return true;
  }

  /** Converts `node` to a leaf if it is a code block or a formula. Returns whether it did. */
  private convertCodeOrFormula(node: DomNode, style: ComputedStyle | undefined): boolean {
    const { name, hints } = node;
    if (name === 'img') return convertFormulaImage(node);
    const mayBeFormula = hints & HINT_MATH || name === 'script' || name === 'mjx-container' || name.endsWith('math');
    if (mayBeFormula && convertFormula(node)) return true;
    if (name === 'table') return convertLineNumberTable(node, this.stylesheet);
    if (node.tagFlags & TAG_PREFORMATTED && name !== 'code') {
      if (name === 'textarea' && !node.firstChild?.text.trim().includes('\n')) node.removeChildren();
      convertToCodeBlock(node, this.stylesheet);
      return true;
    }
    return isCodeBlockCandidate(node, style) && convertStyledCode(node, style, this.stylesheet);
  }
}

/** The `CONTAINS_*` flags that the node itself contributes to its parent. */
function getContentFlags({ name, tagFlags, text }: DomNode): number {
  if (!(tagFlags & TAG_BLOCK)) return text ? CONTAINS_TEXT : 0;
  if (name === '#code') return CONTAINS_BLOCK | CONTAINS_CODE | CONTAINS_TEXT;
  if (text) return CONTAINS_BLOCK | CONTAINS_TEXT;
  return CONTAINS_BLOCK | (tagFlags & TAG_HEADING ? CONTAINS_HEADING : name === 'table' ? CONTAINS_TABLE : 0);
}

/** Reduces `page`, in place, to its visible content. Returns a map from each footnote reference to its footnote. */
export function normalizeDom(page: HtmlDocument): Map<DomNode, DomNode> {
  attachShadowRoots(page);
  markCollapsedPanels(page);
  const normalizer = new DomNormalizer(page);
  normalizer.normalizeBody();
  return linkFootnotes(normalizer.footnoteReferences, page);
}
