import { OPS, type PDFOperatorList } from 'unpdf/pdfjs';
import type { PdfFont } from './fonts.ts';
import {
  type Box,
  IDENTITY_MATRIX,
  intersectBoxes,
  type Matrix,
  multiplyMatrices,
  transformRectangle,
  translateMatrix,
  UNIT_SQUARE,
} from './geometry.ts';
import { isRectangle, parseSubpaths } from './paths.ts';
import { type PaintedRun, type ShownGlyph, TextRunBuilder, type TextState } from './text-runs.ts';

/** A painted area, in page coordinates. */
export interface Shape extends Box {
  /** A `rectangle` is opaque and fills its whole box. A `figure` is any other path, or a gradient. */
  kind: 'rectangle' | 'figure' | 'image';
  /** `#rrggbb`, or undefined if it has no single color. */
  color: string | undefined;
}

export interface PageDrawing {
  runs: PaintedRun[];
  /** In painting order. */
  shapes: Shape[];
  /** The horizontal and vertical segments of stroked paths. */
  strokes: Box[];
}

export interface PageEnvironment {
  fonts: Map<string, PdfFont>;
  /** From user space to page coordinates. */
  matrix: Matrix;
  pageBox: Box;
  hasImages: boolean;
  isLayerVisible(layer: unknown): boolean;
}

interface GraphicsState extends TextState {
  matrix: Matrix;
  clip: Box;
  /** No blend mode, soft mask or irregular clip keeps a fill from covering its box. */
  isPlain: boolean;
  fillColor: string | undefined;
  strokeColor: string | undefined;
  fillAlpha: number;
  /** The opacity of the enclosing transparency groups. */
  groupAlpha: number;
  lineWidth: number;
  renderingMode: number;
  leading: number;
}

type PathArguments = [operator: number, [commands: Float32Array | null], bounds: Float32Array | null];

const STROKE_ONLY_OPERATORS = new Set<number>([OPS.stroke, OPS.closeStroke]);
const FILL_ONLY_OPERATORS = new Set<number>([OPS.fill, OPS.eoFill]);
/** The low two bits of a text rendering mode. */
const [STROKE_MODE, FILL_AND_STROKE_MODE, INVISIBLE_MODE] = [1, 2, 3];
const MIN_VISIBLE_ALPHA = 0.03;

/** Tracks the graphics state (ISO 32000, 8.4 and 9.3) through the operators of one page. */
class OperatorInterpreter {
  readonly #environment: PageEnvironment;
  readonly #runBuilder = new TextRunBuilder();
  readonly #shapes: Shape[] = [];
  readonly #strokes: Box[] = [];
  readonly #savedStates: GraphicsState[] = [];
  /** For each open marked-content sequence, whether it is in a hidden layer. */
  readonly #hiddenLayers: boolean[] = [];
  #state: GraphicsState;
  #lineMatrix = IDENTITY_MATRIX;
  #textMatrix = IDENTITY_MATRIX;
  #hasPendingClip = false;
  /** Nothing was painted since the last `transform`. */
  #hasUnusedTransform = false;

  constructor(environment: PageEnvironment) {
    this.#environment = environment;
    this.#state = {
      matrix: environment.matrix,
      clip: environment.pageBox,
      isPlain: true,
      fillColor: '#000000',
      strokeColor: '#000000',
      fillAlpha: 1,
      groupAlpha: 1,
      lineWidth: 1,
      renderingMode: 0,
      leading: 0,
      font: undefined,
      fontSize: 0,
      charSpacing: 0,
      wordSpacing: 0,
      horizontalScale: 1,
      rise: 0,
    };
  }

  interpretAll({ fnArray, argsArray }: PDFOperatorList): PageDrawing {
    for (let index = 0; index < fnArray.length; index++) {
      const operator = fnArray[index] as number;
      const args = argsArray[index];
      if (!this.#applyTextOperator(operator, args)) this.#applyGraphicsOperator(operator, args);
    }
    return { runs: this.#runBuilder.finishRuns(), shapes: this.#shapes, strokes: this.#strokes };
  }

  /** Returns false if `operator` is not a text operator. */
  #applyTextOperator(operator: number, args: unknown[]): boolean {
    const state = this.#state;
    if (operator === OPS.showText) this.#showText(args[0] as ShownGlyph[]);
    else if (operator === OPS.moveText) this.#moveLine(Number(args[0]), Number(args[1]));
    else if (operator === OPS.setFont) this.#setFont(args);
    else if (operator === OPS.beginText) this.#textMatrix = this.#lineMatrix = IDENTITY_MATRIX;
    else if (operator === OPS.setTextMatrix) this.#textMatrix = this.#lineMatrix = args[0] as Matrix;
    else if (operator === OPS.nextLine) this.#moveLine(0, -state.leading);
    else if (operator === OPS.setLeading) state.leading = Number(args[0]);
    else if (operator === OPS.setCharSpacing) state.charSpacing = Number(args[0]);
    else if (operator === OPS.setWordSpacing) state.wordSpacing = Number(args[0]);
    else if (operator === OPS.setHScale) state.horizontalScale = Number(args[0]) / 100;
    else if (operator === OPS.setTextRise) state.rise = Number(args[0]);
    else if (operator === OPS.setTextRenderingMode) state.renderingMode = Number(args[0]) & 3;
    else if (operator === OPS.setLeadingMoveText) {
      state.leading = -Number(args[1]);
      this.#moveLine(Number(args[0]), Number(args[1]));
    } else return false;
    return true;
  }

  #applyGraphicsOperator(operator: number, args: unknown[]): void {
    const state = this.#state;
    if (operator === OPS.save) this.#savedStates.push({ ...state });
    else if (operator === OPS.restore || operator === OPS.paintFormXObjectEnd || operator === OPS.endGroup)
      this.#restoreState();
    else if (operator === OPS.constructPath) this.#paintPath(args as PathArguments);
    else if (operator === OPS.setFillRGBColor) state.fillColor = args[0] as string;
    else if (operator === OPS.setStrokeRGBColor) state.strokeColor = args[0] as string;
    else if (operator === OPS.setFillColorN) state.fillColor = undefined;
    else if (operator === OPS.setStrokeColorN) state.strokeColor = undefined;
    else if (operator === OPS.setLineWidth) state.lineWidth = Number(args[0]);
    else if (operator === OPS.clip || operator === OPS.eoClip) this.#hasPendingClip = true;
    else if (operator === OPS.shadingFill) this.#addShape(state.clip, 'figure', undefined);
    else if (operator === OPS.setGState) this.#setParameters(args[0] as [string, unknown][]);
    else if (operator === OPS.endMarkedContent) this.#hiddenLayers.pop();
    else if (operator === OPS.beginMarkedContent || operator === OPS.beginMarkedContentProps)
      this.#hiddenLayers.push(
        this.#hiddenLayers.at(-1) || (args[0] === 'OC' && !this.#environment.isLayerVisible(args[1])),
      );
    else if (operator === OPS.transform) {
      this.#addOmittedImage();
      state.matrix = multiplyMatrices(state.matrix, args as unknown as Matrix);
      this.#hasUnusedTransform = true;
    } else if (operator === OPS.beginGroup) {
      this.#savedStates.push({ ...state });
      [state.groupAlpha, state.fillAlpha] = [state.groupAlpha * state.fillAlpha, 1];
      // The content of a soft mask is listed like any other, but is not painted.
      if ((args[0] as { smask: unknown }).smask) state.isPlain = false;
    } else if (operator === OPS.paintFormXObjectBegin) {
      this.#savedStates.push({ ...state });
      const [matrix, bounds] = args as [Matrix | null, Float32Array | null];
      if (matrix) state.matrix = multiplyMatrices(state.matrix, matrix);
      if (bounds) state.clip = intersectBoxes(state.clip, transformRectangle(bounds, state.matrix));
    }
  }

  /** Images are not decoded, so PDF.js omits their operator. What remains is the transform that positions each. */
  #addOmittedImage(): void {
    if (this.#hasUnusedTransform && this.#environment.hasImages)
      this.#addShape(transformRectangle(UNIT_SQUARE, this.#state.matrix), 'image', undefined);
    this.#hasUnusedTransform = false;
  }

  #restoreState(): void {
    this.#addOmittedImage();
    this.#state = this.#savedStates.pop() ?? this.#state;
  }

  #setParameters(parameters: [string, unknown][]): void {
    for (const [key, value] of parameters) {
      if (key === 'ca') this.#state.fillAlpha = Number(value);
      else if (key === 'Font') this.#setFont(value as unknown[]);
      else if ((key === 'BM' && value !== 'source-over') || (key === 'SMask' && value)) this.#state.isPlain = false;
    }
  }

  #setFont([name, size]: unknown[]): void {
    this.#state.font = this.#environment.fonts.get(name as string);
    this.#state.fontSize = Number(size);
  }

  #moveLine(x: number, y: number): void {
    this.#textMatrix = this.#lineMatrix = translateMatrix(this.#lineMatrix, x, y);
  }

  #showText(glyphs: ShownGlyph[]): void {
    const state = this.#state;
    const { renderingMode, fillColor, strokeColor } = state;
    const isStroked = renderingMode === STROKE_MODE || renderingMode === FILL_AND_STROKE_MODE;
    const paint = {
      // Text with an outline in another color is visible on any background.
      color:
        renderingMode === STROKE_MODE ? strokeColor : isStroked && strokeColor !== fillColor ? undefined : fillColor,
      isTransparent:
        renderingMode === INVISIBLE_MODE ||
        Boolean(this.#hiddenLayers.at(-1)) ||
        (!isStroked && state.fillAlpha * state.groupAlpha < MIN_VISIBLE_ALPHA),
      isOutlined: renderingMode === FILL_AND_STROKE_MODE,
      clip: state.clip,
    };
    const matrix = multiplyMatrices(state.matrix, this.#textMatrix);
    const advance = this.#runBuilder.addGlyphs(glyphs, matrix, state, paint, this.#shapes.length);
    const isVertical = state.font?.isVertical;
    this.#textMatrix = translateMatrix(this.#textMatrix, isVertical ? 0 : advance, isVertical ? -advance : 0);
    this.#hasUnusedTransform = false;
  }

  #addShape(box: Box, kind: Shape['kind'], color: string | undefined): void {
    const { x, right, top, bottom } = intersectBoxes(box, this.#state.clip);
    if (x <= right && top <= bottom && !this.#hiddenLayers.at(-1))
      this.#shapes.push({ x, right, top, bottom, kind, color });
    this.#hasUnusedTransform = false;
  }

  #paintPath([operator, [commands], bounds]: PathArguments): void {
    const state = this.#state;
    const hasClip = this.#hasPendingClip;
    this.#hasPendingClip = false;
    if (!commands || !bounds) return;
    const subpaths = parseSubpaths(commands, state.matrix);
    const box = transformRectangle(bounds, state.matrix);
    const isOneRectangle = subpaths.length === 1 && subpaths.every(isRectangle);
    const alpha = state.fillAlpha * state.groupAlpha;
    if (operator !== OPS.endPath && !STROKE_ONLY_OPERATORS.has(operator) && alpha >= MIN_VISIBLE_ALPHA) {
      const color = alpha === 1 && state.isPlain ? state.fillColor : undefined;
      if (!subpaths.every(isRectangle)) this.#addShape(box, 'figure', color);
      // One of several rectangles may be a hole in another, so their color is not certain.
      else for (const subpath of subpaths) this.#addShape(subpath.box, 'rectangle', isOneRectangle ? color : undefined);
    }
    if (operator !== OPS.endPath && !FILL_ONLY_OPERATORS.has(operator)) this.#strokePath(subpaths);
    if (hasClip) {
      state.clip = intersectBoxes(state.clip, box);
      state.isPlain &&= isOneRectangle;
    }
  }

  #strokePath(subpaths: ReturnType<typeof parseSubpaths>): void {
    const { matrix, lineWidth, strokeColor, clip } = this.#state;
    const margin = (lineWidth * Math.hypot(matrix[0], matrix[1])) / 2;
    for (const { box, segments, isRectilinear } of subpaths) {
      for (const segment of segments) this.#strokes.push(intersectBoxes(segment, clip));
      // A thick line can be the background of text.
      if (margin > 2 || !isRectilinear) {
        const { x, right, top, bottom } = box;
        const outline = { x: x - margin, right: right + margin, top: top - margin, bottom: bottom + margin };
        this.#addShape(outline, 'figure', strokeColor);
      }
    }
    this.#hasUnusedTransform = false;
  }
}

export const interpretOperators = (operators: PDFOperatorList, environment: PageEnvironment): PageDrawing =>
  new OperatorInterpreter(environment).interpretAll(operators);
