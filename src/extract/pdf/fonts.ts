export interface FontStyle {
  isMonospace: boolean;
  isBold: boolean;
  isItalic: boolean;
}

export interface PdfFont extends FontStyle {
  name: string;
  isVertical: boolean;
  /** Converts the width of a glyph to ems. */
  widthScale: number;
  /** The height of the glyphs in ems. Only a Type 3 font may differ from 1. */
  heightScale: number;
}

/** The fields that are used of the internal font object of PDF.js. A build patch passes it to `onPdfFont`. */
export interface LoadedFont {
  loadedName: string;
  dict?: { has(key: string): boolean } | null;
  font: {
    name?: string;
    error?: string;
    composite?: boolean;
    isType3Font?: boolean;
    vertical?: boolean;
    fontMatrix?: number[];
    bbox?: number[];
    isCharBBox?: boolean;
    widths?: Record<number, number>;
    toUnicode?: { lastChar?: number; get(code: number): string | undefined };
    charsToGlyphs(chars: string): unknown[];
  };
}

export const REPLACEMENT_CHARACTER = '\ufffd';

const MONOSPACE_NAME =
  /mono(?!type)|courier|consol|menlo|monaco|typewriter|nimbusmon|code|(cm|sf|ec|tx|t1x)(sl|i|s)?tt|sfit\d/i;
const BOLD_NAME = /bold|black|heavy|demi|-medi|(cm|sf|ec)(ss)?(bx|b\d)|sfsx|Lin(Libertine|Biolinum)[TO]B/i;
const ITALIC_NAME = /ital|oblique|-\w*It\b|(cm|sf|ec)(bx)?(ti|sl)\d/i;

/** TeX bitmap fonts have no glyph names. These are the codes of ligatures and punctuation in OT1 and T1. */
const TEX_CODES: Record<number, string> = {
  ...{ 11: 'ff', 12: 'fi', 13: 'fl', 14: 'ffi', 15: 'ffl' },
  ...{ 16: '“', 17: '”', 21: '–', 22: '—', 27: 'ff', 28: 'fi', 29: 'fl', 30: 'ffi', 31: 'ffl', 136: '•' },
};

function getFontStyle({ font: { name = '', widths = {}, composite } }: LoadedFont): FontStyle {
  const [firstWidth = 0, ...otherWidths] = Object.values(widths).filter(Boolean);
  // Digits have equal widths in most fonts, and CJK fonts have only full and half widths.
  const isFixedPitch =
    otherWidths.length >= 15 &&
    otherWidths.every((width) => width === firstWidth) &&
    !(composite && firstWidth % 500 === 0);
  const hasMonospaceName = MONOSPACE_NAME.test(name) && !/unicode|CJK/i.test(name);
  return {
    isMonospace: hasMonospaceName || isFixedPitch,
    isBold: BOLD_NAME.test(name),
    isItalic: ITALIC_NAME.test(name),
  };
}

export function describeFont(loaded: LoadedFont): PdfFont {
  const { name, vertical = false, isType3Font, fontMatrix = [], bbox = [], isCharBBox } = loaded.font;
  const [widthScale = 0.001, , , unitHeight = 0.001] = fontMatrix;
  const glyphHeight = isType3Font ? Math.abs(((bbox[3] ?? 0) - (bbox[1] ?? 0)) * unitHeight) : 0;
  // A Type 3 font may have any unit, such as the pixel, in which case its nominal size means nothing.
  const hasArbitraryUnit = glyphHeight > 3 || (glyphHeight > 0 && isCharBBox && unitHeight !== 0.001);
  return {
    ...getFontStyle(loaded),
    name: isType3Font || !name ? loaded.loadedName : name,
    isVertical: vertical,
    widthScale,
    heightScale: hasArbitraryUnit ? glyphHeight : 1,
  };
}

function decodeType3Code(code: number, mapped: string | undefined): string | undefined {
  return mapped && mapped.charCodeAt(0) !== code ? mapped : (TEX_CODES[code] ?? mapped);
}

/** Makes glyphs without a Unicode mapping decode as U+FFFD. PDF.js would drop them or return arbitrary characters. */
export function patchUnicodeMap({ font, dict }: LoadedFont): void {
  const { toUnicode } = font;
  if (font.error !== undefined) {
    font.charsToGlyphs = (chars) => (chars ? [{ unicode: REPLACEMENT_CHARACTER, width: 500 * chars.length }] : []);
  } else if (!dict?.has('ToUnicode')) {
    // Only the identity map has `lastChar`. It would return glyph ids as if they were code points.
    if (font.composite && toUnicode?.lastChar !== undefined) font.toUnicode = { get: () => REPLACEMENT_CHARACTER };
    else if (font.isType3Font) font.toUnicode = { get: (code) => decodeType3Code(code, toUnicode?.get(code)) };
  }
}
