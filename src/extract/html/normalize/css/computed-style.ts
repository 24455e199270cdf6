import { parseColor, TRANSPARENT, UNKNOWN_COLOR } from './css-color.ts';

/** Values by property name. An `!important` property also has an entry under `name!`. */
export type CssDeclarations = Record<string, string | undefined>;

/** Copies `overrides` into `target`, respecting `!important`. Returns `target`. */
export function mergeDeclarations(target: CssDeclarations, overrides: CssDeclarations): CssDeclarations {
  for (const name in overrides) if (!target[`${name}!`] || overrides[`${name}!`]) target[name] = overrides[name];
  return target;
}

/** Properties that affect whether and how text is displayed. */
const RELEVANT_PROPERTIES = new Set(
  `display visibility content-visibility opacity font font-size font-family color -webkit-text-fill-color background
  background-color background-image background-clip -webkit-background-clip position left right top bottom scale zoom
  margin-left margin-right margin-top text-indent clip clip-path width height max-width max-height overflow overflow-y
  transform filter transition animation animation-name will-change white-space user-select -webkit-user-select
  text-decoration text-decoration-line text-shadow -webkit-text-stroke padding padding-top padding-bottom`.split(/\s+/),
);
const PROPERTY_NAME = /(?:^|[;\s])([a-z-]+)\s*:/g;

export const stripCssComments = (css: string): string =>
  css.includes('/*') ? css.replace(/\/\*.*?(?:\*\/|$)/gs, '') : css;

export function parseDeclarations(source: string): CssDeclarations {
  const declarations: CssDeclarations = {};
  const css = stripCssComments(source).toLowerCase();
  for (let match = PROPERTY_NAME.exec(css); match; match = PROPERTY_NAME.exec(css)) {
    const name = match[1] as string;
    if (!RELEVANT_PROPERTIES.has(name)) continue;
    const semicolonOffset = css.indexOf(';', PROPERTY_NAME.lastIndex);
    const value = css.slice(PROPERTY_NAME.lastIndex, semicolonOffset < 0 ? css.length : semicolonOffset);
    PROPERTY_NAME.lastIndex += value.length;
    const importantOffset = value.indexOf('!');
    declarations[name] = (importantOffset < 0 ? value : value.slice(0, importantOffset)).trim();
    if (importantOffset >= 0) declarations[`${name}!`] = 'important';
  }
  return declarations;
}

/** An inherited property is undefined if the element does not set it. */
export interface ComputedStyle {
  /** `clipped` means off-screen or clipped away, which is how labels for screen readers are hidden. */
  box: 'visible' | 'hidden' | 'clipped';
  display: string | undefined;
  isInvisible: boolean | undefined;
  hasTinyFont: boolean | undefined;
  color: number | undefined;
  background: number | undefined;
  preservesNewlines: boolean | undefined;
  isPreformatted: boolean;
  isMonospace: boolean;
  isUnselectable: boolean;
  isOutOfFlow: boolean;
  isStruckThrough: boolean;
}

/** An offset that moves a box off the screen. `100%`, `100vw` and `100vh` count as this many pixels. */
const OFFSCREEN_PX = 500;

/** A CSS length in approximate pixels, or NaN. */
function parsePixels(value: string | undefined): number {
  if (value === undefined) return Number.NaN;
  const scale = value.endsWith('em') ? 16 : /(?:%|v[wh])$/.test(value) ? OFFSCREEN_PX / 100 : 1;
  return Number.parseFloat(value) * scale;
}

function isMovedOffscreen(css: CssDeclarations): boolean {
  const getScreens = (property: string): number => parsePixels(css[property]) / OFFSCREEN_PX;
  if (getScreens('text-indent') <= -1 || getScreens('margin-top') <= -2) return true;
  if (getScreens('margin-left') <= -2 && !css['margin-right']) return true;
  const { position = 'static' } = css;
  if (position === 'static') return false;
  if (['left', 'top', 'right'].some((side) => getScreens(side) <= (position === 'relative' ? -2 : -1))) return true;
  if (getScreens('bottom') <= -9 || (position === 'fixed' && getScreens('top') >= 2)) return true;
  return getScreens('left') >= (css.left?.endsWith('vw') ? 2 : 9);
}

/** Whether the shape in `clipPath` has no area. */
function isEmptyClipPath(clipPath = ''): boolean {
  const [, shape, shapeArguments = ''] = /^(inset|circle|ellipse|polygon)\(([^()]*)\)/.exec(clipPath) ?? [];
  if (!shape) return false;
  const values = shapeArguments.trim().split(/[\s,]+/);
  if (shape === 'inset') {
    const percentages = values.map((value) => (value.endsWith('%') ? Number.parseFloat(value) : 0));
    const [top = 0, right = top, bottom = top, left = right] = percentages;
    return top + bottom >= 100 || left + right >= 100;
  }
  const numbers = values.map(Number.parseFloat);
  if (shape !== 'polygon') return numbers[0] === 0;
  return [0, 1].some((axis) => numbers.every((number, index) => index % 2 !== axis || number === numbers[axis]));
}

function computeBoxVisibility(css: CssDeclarations, isAnimated: boolean): ComputedStyle['box'] {
  const { transform = '', opacity = '1' } = css;
  if (css.display === 'none' || css['content-visibility'] === 'hidden') return 'hidden';
  // Scroll animations start from a transparent, scaled or translated state, and then show the content.
  const willAnimate = isAnimated || css.transition || css.animation || css['animation-name'] || css['will-change'];
  const isTransparent = Number.parseFloat(opacity) < (opacity.endsWith('%') ? 5 : 0.05) || css.filter === 'opacity(0)';
  if (isTransparent && !willAnimate && !/^(?:translate|matrix|scale|perspective|rotate)/.test(transform))
    return 'hidden';
  if (!willAnimate && (css.scale === '0' || /scale[xy]?\(0(?:, ?0)?\)/.test(transform))) return 'hidden';
  const zoom = Number(css.zoom);
  if (zoom > 0 && zoom < 0.1) return 'hidden';
  if (isMovedOffscreen(css) || (/translate[xy]?\(\s*-\d{4,}/.test(transform) && !willAnimate)) return 'clipped';
  if (/^rect\((?:[01](?:px)?[\s,]*){4}\)/.test(css.clip ?? '')) return 'clipped';
  // A label for screen readers is also taken out of the flow or shrunk.
  if (!willAnimate && isEmptyClipPath(css['clip-path']))
    return css.position === 'absolute' || parsePixels(css.height) <= 1 ? 'clipped' : 'hidden';
  if (!/hidden|clip/.test(css.overflow ?? css['overflow-y'] ?? '')) return 'visible';
  // Zero height with padding is the old technique for a fixed aspect ratio.
  if (Number.parseFloat(css['padding-bottom'] ?? css['padding-top'] ?? css.padding ?? '0') > 0) return 'visible';
  const heights = [css.height, css['max-height']].map((size) => parsePixels(size ?? '9'));
  const heightPx = Math.min(...heights.filter((size) => size >= 0));
  // A flex box can grow from zero width, and a zero-size box with a transition is about to expand.
  if (heightPx === 0 || (parsePixels(css.width ?? css['max-width']) === 0 && css.display !== 'flex'))
    return css.transition ? 'visible' : 'hidden';
  return heightPx <= 1 ? 'clipped' : 'visible';
}

/** Undefined means that the result is inherited: `fontSize` is unset, or relative to the parent's. */
function isTinyFontSize(fontSize: string | undefined): boolean | undefined {
  if (fontSize === undefined) return undefined;
  const size = Number.parseFloat(fontSize);
  if (fontSize.endsWith('rem')) return size < 0.1;
  if (fontSize.endsWith('em')) return size < 0.15 || undefined;
  if (fontSize.endsWith('%')) return size < 15 || undefined;
  return size === 0 || (size <= 2 && /p[xt]$/.test(fontSize));
}

export function computeStyle(
  css: CssDeclarations,
  isAnimated: boolean,
  getVariable: (name: string) => string | undefined,
): ComputedStyle {
  const resolveColor = (value: string): number =>
    parseColor(value.startsWith('var(') ? (getVariable(value.slice(4, -1)) ?? value) : value);
  const { visibility, 'white-space': whiteSpace } = css;
  const colorText = css['-webkit-text-fill-color'] ?? css.color;
  const backgroundText = css['background-color'] ?? css.background;
  let color = colorText === undefined || colorText === 'inherit' ? undefined : resolveColor(colorText);
  // Equal color names hide the text even if `parseColor` does not know the name.
  if (colorText === backgroundText && /^(?!inherit|initial|unset|revert|currentcolor)[a-z]+$/.test(colorText ?? ''))
    color = TRANSPARENT;
  // These properties draw the text regardless of its color.
  if (css['background-clip'] ?? css['-webkit-background-clip'] ?? css['text-shadow'] ?? css['-webkit-text-stroke'])
    color = UNKNOWN_COLOR;
  const background = css['background-image'] ? UNKNOWN_COLOR : resolveColor(backgroundText ?? 'transparent');
  const isStatic = !isAnimated && !css['animation-name'];
  return {
    box: computeBoxVisibility(css, isAnimated),
    display: css.display,
    isInvisible: visibility === undefined ? undefined : /hidden|collapse/.test(visibility) && isStatic,
    hasTinyFont: isTinyFontSize(css['font-size'] ?? css.font?.match(/^(?:0|[012]p[xt])(?=[\s/])/)?.[0]),
    color,
    background: background === TRANSPARENT ? undefined : background,
    preservesNewlines: whiteSpace === undefined ? undefined : /^(?:pre|break-spaces$)/.test(whiteSpace),
    isPreformatted: whiteSpace === 'pre',
    isMonospace: /mono|courier|consolas|menlo/.test(css['font-family'] ?? css.font ?? ''),
    isUnselectable: (css['user-select'] ?? css['-webkit-user-select']) === 'none',
    isOutOfFlow: css.position === 'absolute' || css.position === 'fixed',
    isStruckThrough: (css['text-decoration-line'] ?? css['text-decoration'] ?? '').includes('line-through'),
  };
}
