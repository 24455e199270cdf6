import { AnnotationMode, type PDFPageProxy } from 'unpdf/pdfjs';
import type { PdfSession } from './engine.ts';
import { type Matrix, transformRectangle } from './geometry.ts';
import { selectVisibleRuns } from './hidden-text.ts';
import type { TextRun } from './lines.ts';
import { interpretOperators, type PageEnvironment } from './operators.ts';
import { findPageGraphics, type PageGraphics } from './tables/rules.ts';

export interface PdfPageContent {
  runs: TextRun[];
  graphics: PageGraphics;
  /** The filled form fields, as `name: value`. */
  formFields: string[];
  isDamaged: boolean;
  /** It has an image or a vector drawing, and almost no text. */
  isImage: boolean;
}

/** What reading a page needs to know about its document. */
export interface DocumentProperties extends Pick<PageEnvironment, 'isLayerVisible'> {
  hasForm: boolean;
}

type FormWidget = { fieldName?: string; alternativeText?: string; fieldValue?: unknown };

/** A scanned page may have this much text, as a stamp or a page number. */
const MAX_STAMP_CHARS = 150;
/** Text drawn as outlines needs far more operations than this, and a blank page with a rule far fewer. */
const MIN_DRAWING_OPERATIONS = 50;
const DAMAGE_WARNING =
  /ignoring (errors|XObject)|Invalid stream|Empty "FlateDecode"|Unknown command|Unterminated|Invalid dictionary/i;

async function readFormFields(page: PDFPageProxy): Promise<string[]> {
  const fields = ((await page.getAnnotations()) as FormWidget[])
    .filter(({ fieldValue }) => fieldValue && `${fieldValue}` && fieldValue !== 'Off')
    .map((widget) => `${widget.alternativeText || widget.fieldName}: ${widget.fieldValue}`.replace(/\s+/g, ' '));
  return [...new Set(fields)];
}

/** Reads the operator list, which unlike the text API has colors and ruling lines, and takes less time. */
export async function readPdfPage(
  page: PDFPageProxy,
  { warnings, fonts }: PdfSession,
  { hasForm, isLayerVisible }: DocumentProperties,
): Promise<PdfPageContent> {
  warnings.length = 0;
  const operators = await page.getOperatorList({ annotationMode: AnnotationMode.DISABLE });
  const matrix = page.getViewport({ scale: 1 }).transform as unknown as Matrix;
  const hasImages = warnings.some((warning) => warning.includes('Image exceeded maximum'));
  const pageBox = transformRectangle(page.view, matrix);
  const drawing = interpretOperators(operators, { fonts, matrix, pageBox, hasImages, isLayerVisible });
  const runs = selectVisibleRuns(drawing);
  const isDamaged = warnings.some((warning) => DAMAGE_WARNING.test(warning));
  const isSparse = runs.reduce((sum, { text }) => sum + text.length, 0) < MAX_STAMP_CHARS;
  const isDrawing = operators.fnArray.length > MIN_DRAWING_OPERATIONS + 10 * drawing.runs.length;
  const formFields = hasForm ? await readFormFields(page) : [];
  page.cleanup();
  return {
    runs,
    graphics: findPageGraphics(drawing, runs),
    formFields,
    isDamaged,
    isImage: isSparse && (hasImages || isDrawing),
  };
}
