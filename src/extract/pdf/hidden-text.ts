import { type Box, containsBox, getArea, hasOverlap, rotateBox } from './geometry.ts';
import type { TextRun } from './lines.ts';
import type { PageDrawing, Shape } from './operators.ts';
import type { PaintedRun } from './text-runs.ts';

/** In points. The labels of a scaled-down chart are about 3. */
const MIN_FONT_SIZE = 2;
/** The largest difference in any channel, out of 255, at which two colors look the same. */
const MAX_COLOR_DIFFERENCE = 12;
const PAPER_COLOR = '#ffffff';
/** Every run is compared with every shape, so a map with more pairs than this is compared with its largest shapes. */
const MAX_RUN_SHAPE_PAIRS = 5_000_000;
/** Text that is drawn as outlines has at least this many figures on a page. */
const MIN_OUTLINE_FIGURES = 20;

function isSameColor(a: string, b: string): boolean {
  const [first, second] = [Number.parseInt(a.slice(1), 16), Number.parseInt(b.slice(1), 16)];
  return [0, 8, 16].every(
    (shift) => Math.abs(((first >> shift) & 255) - ((second >> shift) & 255)) <= MAX_COLOR_DIFFERENCE,
  );
}

/** Returns the box of the lowercase letters of `run`, in page coordinates. */
export const getRunBox = ({ x, right, y, fontSize, rotation }: TextRun): Box =>
  rotateBox({ x, right, top: y - 0.5 * fontSize, bottom: y }, -rotation);

/** @param shapes The shapes that overlap the run, each with its index in painting order. */
function isVisible({ paint, shapeCount }: PaintedRun, box: Box, shapes: [number, Shape][]): boolean {
  const { color } = paint;
  for (const [index, shape] of shapes.toReversed()) {
    const isCovering = shape.kind === 'rectangle' && shape.color !== undefined && containsBox(shape, box);
    if (index >= shapeCount) {
      if (isCovering) return false;
    } else if (!color || !shape.color || !isSameColor(color, shape.color)) return true;
    else if (isCovering) return false;
  }
  return !color || !isSameColor(color, PAPER_COLOR);
}

/**
 * Returns the runs that a reader of the page can see. Omitted is text that is tiny, clipped, transparent, covered, or in
 * the color of its background. An OCR layer is kept: it transcribes the image or the outlines that it lies on.
 */
export function selectVisibleRuns({ runs, shapes }: PageDrawing): TextRun[] {
  const maxShapeCount = Math.ceil(MAX_RUN_SHAPE_PAIRS / (runs.length + 1));
  let entries = [...shapes.entries()];
  if (entries.length > maxShapeCount)
    entries = entries
      .sort(([, a], [, b]) => getArea(b) - getArea(a))
      .slice(0, maxShapeCount)
      .sort(([a], [b]) => a - b);
  const hasOutlinedText =
    runs.every(({ paint }) => paint.isTransparent) &&
    shapes.filter(({ kind }) => kind === 'figure').length >= MIN_OUTLINE_FIGURES;
  const isKept = (painted: PaintedRun): boolean => {
    const { run, paint } = painted;
    // The size of a Type 3 font is an estimate, so the width of the characters must confirm it.
    if (run.fontSize < MIN_FONT_SIZE && run.right - run.x < MIN_FONT_SIZE * run.text.length) return false;
    const box = getRunBox(run);
    if (!hasOverlap(box, paint.clip) || paint.clip.x >= paint.clip.right) return false;
    const overlapping = entries.filter((entry) => hasOverlap(entry[1], box));
    if (overlapping.length === 0 && paint.color === '#000000') return !paint.isTransparent;
    const isUnderImage = overlapping.some(([index, { kind }]) => kind === 'image' && index >= painted.shapeCount);
    if (!paint.isTransparent) return isUnderImage || isVisible(painted, box, overlapping);
    return overlapping.some(([, { kind }]) => kind === 'image' || (kind === 'figure' && hasOutlinedText));
  };
  return runs.filter(isKept).map(({ run }) => run);
}
