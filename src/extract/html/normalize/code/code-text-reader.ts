import { HINT_COPY_BUTTON, HINT_GUTTER, HINT_LINE } from '../../parse/class-hints.ts';
import { type DomNode, getTextContent, HAS_HIDDEN_ATTRIBUTE, IS_ARIA_HIDDEN } from '../../parse/dom.ts';
import { TAG_BLOCK, TAG_NON_TEXT } from '../../parse/tags.ts';
import type { ComputedStyle } from '../css/computed-style.ts';
import { isLowContrast, UNKNOWN_COLOR } from '../css/css-color.ts';
import type { Stylesheet } from '../css/stylesheet.ts';
import { decodeObfuscatedEmail } from '../email-obfuscation.ts';

/** Highlighters also use classes such as `number` for literals, so within a line only these mark a line number. */
const LINE_NUMBER_CLASS = /line-?_?n(?:o|um)|gutter|\b(?:ln|lnt|gl)\b/i;
const LINE_CLASS = /(?:^|\s)(?:(?:(?:gatsby-highlight-)?code|token|ec|cm|view|ace|highlight)[-_]?)?line(?:\s|$)/i;

export const hasOnlyNumbers = (node: DomNode): boolean => /^[\d\s.:|]*$/.test(getTextContent(node, 60));

export const isCopyButton = (node: DomNode): boolean =>
  /^(?:cop(?:y|ied)(?: \w+){0,3}!?\s*){0,2}$/i.test(getTextContent(node, 40));

/** Collects the text of a code block, turning each highlighter's line markup into newlines. */
export class CodeTextReader {
  text = '';
  private readonly stylesheet: Stylesheet;
  /** If false, newlines in the HTML source collapse to spaces, as they do outside `pre`. */
  private readonly isPreformatted: boolean;
  private isAtLineStart = true;
  /** The last line was ended by its wrapper element, so a newline that follows is the same line break. */
  private hasImplicitNewline = false;
  /** The `+` or `-` to write before the line's first text. */
  private pendingDiffSign = '';
  private isInRemovedLine = false;
  private readonly lineNumbers: Set<DomNode> | undefined;

  /** @param lineNumbers Elements to skip, in addition to those whose markup identifies them as line numbers. */
  constructor(stylesheet: Stylesheet, isPreformatted: boolean, lineNumbers?: Set<DomNode>) {
    this.lineNumbers = lineNumbers;
    this.stylesheet = stylesheet;
    this.isPreformatted = isPreformatted;
  }

  readChildren(parent: DomNode, depth = 0): this {
    for (let node = parent.firstChild; node; node = node.next) {
      if (node.name === '#text' || decodeObfuscatedEmail(node)) this.readTextNode(node);
      else if (node.name === 'br') {
        if (node.previous && node.previous.tagFlags & TAG_BLOCK) this.hasImplicitNewline = false;
        this.appendText('\n');
      } else if (depth > 100) this.appendText(getTextContent(node));
      else {
        const style = this.stylesheet.getStyle(node);
        if (!this.shouldSkipElement(node, style)) this.readElement(node, style, depth);
      }
    }
    return this;
  }

  private readTextNode({ text }: DomNode): void {
    if (!this.isPreformatted && text.includes('\n'))
      text = text.replace(/[ \t\r\n]+/g, (spaces) =>
        spaces.includes('\n') ? (this.isAtLineStart ? '' : ' ') : spaces,
      );
    if (this.hasImplicitNewline) text = text.replace(/^\r?\n/, '');
    this.hasImplicitNewline = false;
    if (text) this.appendText(text);
  }

  private appendText(text: string): void {
    if (this.isAtLineStart) this.isInRemovedLine = (this.pendingDiffSign || text[0]) === '-';
    if (this.pendingDiffSign && text[0] !== this.pendingDiffSign) this.text += this.pendingDiffSign;
    this.pendingDiffSign = '';
    if (!(this.hasImplicitNewline && text === '\n')) this.text += text;
    this.hasImplicitNewline = false;
    this.isAtLineStart = text.charCodeAt(text.length - 1) === 10;
  }

  private readElement(node: DomNode, style: ComputedStyle | undefined, depth: number): void {
    const { name } = node;
    const isBlock = node.tagFlags & TAG_BLOCK && !isInlineBox(node, style);
    const isLine =
      name !== 'td' &&
      (isBlock ||
        isCodeLine(node) ||
        (this.isAtLineStart && style?.display === 'block') ||
        (name === 'code' && node.next?.name === 'code' && node.parent?.name === 'pre'));
    if (isLine && !this.isAtLineStart && isBlock) this.appendText('\n');
    if (isLine) this.hasImplicitNewline = false;
    const isStruckThrough = name === 's' || name === 'strike' || style?.isStruckThrough;
    const isEdit = isStruckThrough || name === 'ins' || name === 'del';
    if (this.isAtLineStart && (isLine || (isEdit && endsLine(node))))
      this.pendingDiffSign ||= isStruckThrough ? '-' : getDiffSign(node);
    // A fence cannot mark part of a line as deleted, and that part would read as current code.
    else if (isStruckThrough && !this.isInRemovedLine) return;
    const previousLength = this.text.length;
    this.readChildren(node, depth + 1);
    if (!isLine) return;
    const isBlankLine =
      this.text.length === previousLength &&
      (node.hints & HINT_LINE || name === 'tr' || name === 'li' || name === 'pre' || !isBlock);
    if (this.isAtLineStart && !isBlankLine) return;
    this.appendText('\n');
    this.hasImplicitNewline = true;
  }

  /** Whether `node` is a control, a line number, a tooltip or hidden text. */
  private shouldSkipElement(node: DomNode, style: ComputedStyle | undefined): boolean {
    const { name, className, next } = node;
    if (node.role === 'tooltip' || this.lineNumbers?.has(node)) return true;
    if (name === 'button' || name === 'svg' || name === 'template') return true;
    if (name === 'summary' && /^(?:show|hide|expand)\b/i.test(getTextContent(node, 20))) return true;
    if (node.tagFlags & TAG_NON_TEXT || node.flags & HAS_HIDDEN_ATTRIBUTE) return true;
    if (node.hints & HINT_COPY_BUTTON && isCopyButton(node)) return true;
    if (node.hints & HINT_GUTTER) {
      const startsRow = node.parent?.name === 'div' && !node.previous && next?.name === 'span' && !next.next;
      const isNumberCell = (name === 'td' || LINE_NUMBER_CLASS.test(className)) && !isCodeLine(node) && name !== 'code';
      if (((startsRow && !/token|hljs/.test(className)) || isNumberCell) && hasOnlyNumbers(node)) return true;
    }
    if (name === 'a' && this.isAtLineStart && isLineNumberLink(node)) return true;
    if (
      className &&
      /\b(?:twoslash-popup|tooltip|hover-?card|ttc\b)|__popper/.test(className) &&
      !isTooltipTrigger(node)
    )
      return true;
    if (style && name !== 'code') {
      if (style.box !== 'visible' || style.isInvisible || style.hasTinyFont) return true;
      if (isLowContrast(style.color ?? UNKNOWN_COLOR, style.background ?? UNKNOWN_COLOR)) return true;
    }
    const isDecorative = style?.isUnselectable || node.flags & IS_ARIA_HIDDEN || className.includes('select-none');
    return Boolean(isDecorative) && this.isAtLineStart && hasOnlyNumbers(node) && getTextContent(node, 9) !== '';
  }
}

/** `+` or `-` for a line that only its color marks as added or removed; otherwise ''. */
export function getDiffSign({ name, className }: DomNode): string {
  if (name === 'ins' || /(?:^|[\s_-])(?:ins|add|added|addition|inserted)(?:[\s_-]|$)/.test(className)) return '+';
  return name === 'del' || /(?:^|[\s_-])(?:del|removed?|deletion|deleted)(?:[\s_-]|$)/.test(className) ? '-' : '';
}

const endsLine = ({ next, lastChild }: DomNode): boolean =>
  !next || /^\r?\n/.test(next.text) || Boolean(lastChild?.text.endsWith('\n'));

/** The element that shows a tooltip contains code, but often has a class like that of the tooltip. */
const isTooltipTrigger = (node: DomNode): boolean =>
  /trigger|target|anchor|wrapper|has-|with-/i.test(node.className) && !/popup|popper/.test(node.className);

/** Whether the block-level `node` is displayed within a line, like the wrapper of an identifier that has a popup. */
function isInlineBox(node: DomNode, style: ComputedStyle | undefined): boolean {
  const { parent, className } = node;
  if (node.name !== 'div' || !parent || isCodeLine(node)) return false;
  if (style?.display) return style.display.startsWith('inline');
  if (/(?:^|\s)(?:d-)?inline|hover|popper|popover|tooltip|trigger/i.test(className) || isCodeLine(parent)) return true;
  // In a token, the wrapper has no sibling rows.
  return (parent.name === 'span' || parent.name === 'a') && parent.firstChild === parent.lastChild;
}

function isLineNumberLink(link: DomNode): boolean {
  const lineNumber = /#\D{0,8}(\d+)$/.exec(link.getAttribute('href') ?? '')?.[1];
  return lineNumber !== undefined && lineNumber === getTextContent(link, 9);
}

/** Whether `node` is a highlighter's wrapper for one line of code. */
export function isCodeLine(node: DomNode): boolean {
  if (node.hints & HINT_LINE) return LINE_CLASS.test(node.className);
  if (!node.classHints) return node.getAttribute('data-line') !== undefined;
  return node.parent?.name === 'pre' && node.getAttribute('data-selectable-paragraph') !== undefined;
}
