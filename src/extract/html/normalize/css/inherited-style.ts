import { type DomNode, HAS_STYLE } from '../../parse/dom.ts';
import type { ComputedStyle } from './computed-style.ts';
import { isLowContrast, UNKNOWN_COLOR } from './css-color.ts';
import type { Stylesheet } from './stylesheet.ts';

/** The style properties that text inherits from its ancestors. */
export interface InheritedStyle {
  isInvisible: boolean;
  hasTinyFont: boolean;
  color: number;
  background: number;
  preservesNewlines: boolean;
  isStruckThrough: boolean;
  /** The text is invisible, too small to read, or too close to the background color. */
  isUnreadable: boolean;
}

/** Combines the parent's inherited style with `style`, the computed style of `node`. */
export function inheritStyle(
  parent: InheritedStyle,
  node: DomNode,
  style: ComputedStyle | undefined,
  stylesheet: Stylesheet,
): InheritedStyle {
  const { name } = node;
  const hasColorRule =
    stylesheet.isSmall && style?.color !== undefined && !(node.flags & HAS_STYLE) && name !== 'a' && name !== 'button';
  // Rules that were not loaded may give any class its own background, font size or color.
  const mayBeRestyled = stylesheet.isIncomplete && !hasColorRule && node.classHints !== null;
  const isUnknown = mayBeRestyled && (parent.isUnreadable || parent.background !== UNKNOWN_COLOR);
  if (!style && !isUnknown) return parent;
  const isInvisible = style?.isInvisible ?? parent.isInvisible;
  const hasTinyFont = style?.hasTinyFont ?? (parent.hasTinyFont && !isUnknown);
  const color = style?.color ?? (isUnknown || name === 'a' ? UNKNOWN_COLOR : parent.color);
  const background = style?.background ?? (isUnknown || style?.isOutOfFlow ? UNKNOWN_COLOR : parent.background);
  const preservesNewlines = style?.preservesNewlines ?? parent.preservesNewlines;
  const isUnreadable = isInvisible || hasTinyFont || isLowContrast(color, background);
  const isStruckThrough = parent.isStruckThrough || style?.isStruckThrough === true;
  return { isInvisible, hasTinyFont, color, background, preservesNewlines, isStruckThrough, isUnreadable };
}
