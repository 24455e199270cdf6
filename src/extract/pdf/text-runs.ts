import { stripInvisibleCharacters } from '../invisible-characters.ts';
import { type PdfFont, REPLACEMENT_CHARACTER } from './fonts.ts';
import type { Box, Matrix } from './geometry.ts';
import type { TextRun } from './lines.ts';

/** An element of the argument of `showText`: a glyph, or a move back in thousandths of an em. */
export type ShownGlyph = number | { unicode: string; width: number; isSpace?: boolean; vmetric?: number[] };

/** How text is painted. A run has one paint, and the object is replaced whenever a property changes. */
export interface TextPaint {
  /** `#rrggbb`, or undefined for a pattern. */
  color: string | undefined;
  /** It leaves no mark, because of its rendering mode or opacity. */
  isTransparent: boolean;
  isOutlined: boolean;
  clip: Box;
}

export interface TextState {
  font: PdfFont | undefined;
  fontSize: number;
  charSpacing: number;
  wordSpacing: number;
  horizontalScale: number;
  rise: number;
}

export interface PaintedRun {
  run: TextRun;
  paint: TextPaint;
  /** The number of shapes that were painted before it. */
  shapeCount: number;
}

/** A wider gap is a space. */
const SPACE_GAP_EM = 0.102;
/** A wider gap, a longer move back or a larger change of baseline ends the run. */
const [MAX_GAP_EM, MAX_OVERLAP_EM, MAX_BASELINE_SHIFT_EM] = [0.6, 0.2, 0.1];
// biome-ignore lint/suspicious/noControlCharactersInRegex: a font without a Unicode map yields its raw codes
const UNMAPPED_CODE = /[\x00-\x08\x0b-\x1f\x7f-\x9f]/g;
/** Ligatures, Hebrew and Arabic presentation forms, and the signs for micro and ohm. */
const PRESENTATION_FORM = /[\u00b5\u2126\ufb00-\ufdff\ufe70-\ufefc]+/g;
const RTL_LETTER = /[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/;
const LTR_SEQUENCE =
  /[\p{sc=Latin}\p{N}](?:[\p{sc=Latin}\p{N}.,:/@_-]|(?<=\p{L}) (?=\p{sc=Latin}))*(?<=[\p{L}\p{N}])/gu;

const QUARTER_TURN_COSINES = [1, 0, -1, 0];

function isWhitespace(text: string): boolean {
  const code = text.charCodeAt(0);
  return !(code > 0x20 && code < 0xa0) && /^[\t\n\r\p{Zs}]?$/u.test(text);
}

const reverseText = (text: string): string => [...text].reverse().join('');

/** Glyphs are drawn from left to right, so right-to-left text is reversed, except for its numbers and Latin words. */
function toLogicalOrder(text: string, isRtl: boolean): string {
  if (isRtl) return reverseText(text.replace(LTR_SEQUENCE, reverseText));
  return text.replace(new RegExp(`${RTL_LETTER.source}+(?: ${RTL_LETTER.source}+)*`, 'g'), reverseText);
}

/** Removes the spaces within words whose letters are positioned apart, as in a display heading. */
function joinSpacedLetters(run: TextRun): void {
  const { wordEdges = [], text } = run;
  if (wordEdges.length < 6 || wordEdges.length < 0.8 * text.length || run.isMonospace) return;
  const [first = '', ...words] = text.split(' ');
  if (2 * words.length !== wordEdges.length || !/^[\p{Lu} ?!.,:&@-]+$/u.test(text) || /^A B C|^(.) \1 \1/.test(text))
    return;
  const gaps = words.map((_, index) => (wordEdges[2 * index + 1] ?? 0) - (wordEdges[2 * index] ?? 0));
  const letterGap = gaps.toSorted((a, b) => a - b)[gaps.length >> 1] ?? 0;
  if (letterGap > 0.3 * run.fontSize) return;
  run.text =
    first +
    words.map((word, index) => ((gaps[index] ?? 0) > letterGap + 0.15 * run.fontSize ? ` ${word}` : word)).join('');
  run.wordEdges = [];
}

function decodeRun(run: TextRun): void {
  joinSpacedLetters(run);
  if (!/[^ -~]/.test(run.text)) return;
  if (RTL_LETTER.test(run.text)) {
    run.isRtl = run.text.split(RTL_LETTER).length - 1 > 0.3 * run.text.length;
    run.text = toLogicalOrder(run.text, run.isRtl);
    run.wordEdges = [];
  }
  run.text = run.text
    .replace(UNMAPPED_CODE, REPLACEMENT_CHARACTER)
    .replace(PRESENTATION_FORM, (forms) => forms.normalize('NFKC'))
    // A soft hyphen that is drawn is a visible hyphen. At the end of a run it marks a hyphenated word.
    .replace(/\u00ad(?!$)/g, '-')
    .replace(/[^\u00ad]+/, stripInvisibleCharacters)
    .trim();
}

/** Returns the spacing between the letters of a tracked word, which does not separate words. */
function getTracking(glyphs: ShownGlyph[], { charSpacing, fontSize }: TextState): number {
  const trackingEm = charSpacing / fontSize;
  if (trackingEm <= 0 || trackingEm > 0.4 || glyphs.length < 4) return 0;
  // Some producers set word spaces as character spacing, and cancel it within words.
  return glyphs.some((glyph) => typeof glyph === 'number' && glyph > 500 * trackingEm) ? 0 : charSpacing;
}

/** Collects the glyphs of one page into runs. */
export class TextRunBuilder {
  readonly #runs: PaintedRun[] = [];
  #current: PaintedRun | undefined;
  #currentFont: PdfFont | undefined;
  #hasPendingSpace = false;

  /**
   * @param matrix From text space to page coordinates.
   * @returns The advance in text space, along the writing direction.
   */
  addGlyphs(glyphs: ShownGlyph[], matrix: Matrix, state: TextState, paint: TextPaint, shapeCount: number): number {
    const { font, fontSize: nominalSize, charSpacing, wordSpacing, rise } = state;
    if (!font) return 0;
    const { isVertical } = font;
    const { 0: a, 1: b, 2: c, 3: d, 4: e, 5: f } = matrix;
    const scale = isVertical ? 1 : state.horizontalScale;
    const stepX = isVertical ? -c : a * scale;
    const stepY = isVertical ? -d : b * scale;
    const sign = nominalSize * font.widthScale < 0 ? -1 : 1;
    const rotation = Math.round(Math.atan2(sign * stepY, sign * stepX) / (Math.PI / 2)) & 3;
    const cos = QUARTER_TURN_COSINES[rotation] as number;
    const sin = QUARTER_TURN_COSINES[(rotation + 3) & 3] as number;
    // The start of the text and one unit of advance, in the coordinates of `TextRun`.
    const originX = (e + c * rise) * cos + (f + d * rise) * sin;
    const originY = (f + d * rise) * cos - (e + c * rise) * sin;
    const unitX = stepX * cos + stepY * sin;
    const unitY = stepY * cos - stepX * sin;
    // The height perpendicular to the baseline, which is unaffected by slant.
    const height = Math.abs((nominalSize * font.heightScale * (a * d - b * c)) / (Math.hypot(a, b) || 1));
    const fontSize = Math.max(0.1, Math.round(height * 10) / 10);
    if (!Number.isFinite(originX + originY + unitX + fontSize)) return 0;
    const spaceGap = SPACE_GAP_EM * fontSize + getTracking(glyphs, state) * unitX;

    let current = this.#current;
    const isSameStyle =
      current?.run.fontSize === fontSize &&
      current.run.rotation === rotation &&
      this.#currentFont?.name === font.name &&
      current.paint.color === paint.color &&
      current.paint.isTransparent === paint.isTransparent &&
      current.paint.isOutlined === paint.isOutlined &&
      current.shapeCount === shapeCount &&
      Math.abs(current.run.y + (unitY / unitX) * (originX - current.run.x) - originY) <
        MAX_BASELINE_SHIFT_EM * fontSize;
    if (!isSameStyle) current = undefined;

    let advance = 0;
    for (const glyph of glyphs) {
      if (typeof glyph === 'number') {
        advance += ((isVertical ? glyph : -glyph) * nominalSize) / 1000;
        continue;
      }
      const start = advance;
      const width = (isVertical ? -(glyph.vmetric?.[0] ?? -glyph.width) : glyph.width) * font.widthScale * nominalSize;
      advance += width + (isVertical ? -1 : 1) * (charSpacing + (glyph.isSpace ? wordSpacing : 0));
      // The slash that negates a relation in TeX has no width, and the code of the digit 6.
      let text = width === 0 && glyph.unicode === '6' ? '\u0338' : glyph.unicode;
      if (text.length > 1) text = RTL_LETTER.test(text) ? reverseText(text) : text.replace(/\s+/g, ' ').trim();
      if (isWhitespace(text)) {
        this.#hasPendingSpace = true;
        continue;
      }
      const x = originX + start * unitX;
      const right = x + width * unitX;
      const gap = current ? x - current.run.right : Infinity;
      if (current && gap <= MAX_GAP_EM * fontSize && (gap >= -MAX_OVERLAP_EM * fontSize || width === 0)) {
        const { run } = current;
        if (gap > spaceGap || (this.#hasPendingSpace && gap > 0.03 * fontSize)) {
          run.wordEdges?.push(run.right, x);
          run.text += ' ';
        }
        run.text += text;
        run.right = Math.max(run.right, right);
      } else {
        const { isMonospace, isItalic } = font;
        const run: TextRun = {
          text,
          x,
          right,
          y: originY + start * unitY,
          fontSize,
          rotation,
          isRtl: false,
          hasLeadingSpace: this.#hasPendingSpace,
          isMonospace,
          isBold: font.isBold || paint.isOutlined,
          isItalic,
          color: paint.color,
          wordEdges: [],
          url: undefined,
        };
        current = { run, paint, shapeCount };
        this.#runs.push(current);
      }
      this.#hasPendingSpace = false;
    }
    this.#current = current;
    this.#currentFont = font;
    return advance * scale;
  }

  finishRuns(): PaintedRun[] {
    for (const { run } of this.#runs) decodeRun(run);
    return this.#runs.filter(({ run }) => run.text);
  }
}
