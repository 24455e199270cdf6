// A color is 0xRRGGBB, `UNKNOWN_COLOR` or `TRANSPARENT`.
export const UNKNOWN_COLOR = -1;
export const TRANSPARENT = -2;
export const WHITE = 0xffffff;

const NAMED_COLORS: Record<string, number> = {
  white: WHITE,
  snow: 0xfffafa,
  ivory: 0xfffff0,
  ghostwhite: 0xf8f8ff,
  whitesmoke: 0xf5f5f5,
  black: 0,
  red: 0xff0000,
  blue: 0x0000ff,
  green: 0x008000,
  yellow: 0xffff00,
  gray: 0x808080,
  grey: 0x808080,
  silver: 0xc0c0c0,
  navy: 0x000080,
  transparent: TRANSPARENT,
  none: TRANSPARENT,
};

const applyAlpha = (color: number, alpha: number): number =>
  alpha < 0.05 ? TRANSPARENT : alpha < 0.9 ? UNKNOWN_COLOR : color;
const parseFraction = (text: string, maximum: number): number =>
  Number.parseFloat(text) / (text.endsWith('%') ? 100 : maximum);
const parseChannel = (text: string): number => Math.round(Math.min(1, parseFraction(text, 255)) * 255);

/** Parses a lowercase CSS color. Of `hsl()` colors, only near-white and near-black are resolved. */
export function parseColor(value: string): number {
  if (Object.hasOwn(NAMED_COLORS, value)) return NAMED_COLORS[value] as number;
  if (/^#(?:[\da-f]{3,4}|[\da-f]{6}|[\da-f]{8})$/.test(value)) {
    const digits = value.length < 6 ? value.slice(1).replace(/./g, '$&$&') : value.slice(1);
    const alpha = digits.length > 6 ? Number.parseInt(digits.slice(6), 16) / 255 : 1;
    return applyAlpha(Number.parseInt(digits.slice(0, 6), 16), alpha);
  }
  const [, colorSpace, argumentList] = /^(rgb|hsl)a?\(([\d\s.,%/]+)\)$/.exec(value) ?? [];
  if (!argumentList) return UNKNOWN_COLOR;
  const [first = '', second = '', third = '', alphaText = '1'] = argumentList.trim().split(/[\s,/]+/);
  const alpha = parseFraction(alphaText, 1);
  if (colorSpace === 'rgb')
    return applyAlpha((parseChannel(first) << 16) | (parseChannel(second) << 8) | parseChannel(third), alpha);
  const lightness = parseFraction(third, 100);
  return applyAlpha(lightness > 0.98 ? WHITE : lightness < 0.02 ? 0 : UNKNOWN_COLOR, alpha);
}

/** Whether text in `color` is unreadable on `background`. False if either is unknown. */
export function isLowContrast(color: number, background: number): boolean {
  if (color === TRANSPARENT) return true;
  if (color < 0 || background < 0) return false;
  const getDistance = (shift: number): number => Math.abs(((color >> shift) & 255) - ((background >> shift) & 255));
  return Math.max(getDistance(16), getDistance(8), getDistance(0)) <= 12;
}
