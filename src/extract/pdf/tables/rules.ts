import { type Box, containsBox, hasOverlap, rotateBox, uniteBoxes } from '../geometry.ts';
import { getRunBox } from '../hidden-text.ts';
import type { TextRun } from '../lines.ts';
import type { PageDrawing, Shape } from '../operators.ts';

/** A ruling line, as a box of no thickness. */
export interface Rule extends Box {
  /** It is only the edge of a shaded area. */
  isShading: boolean;
}

export interface PageGraphics {
  rules: Rule[];
  /** Curves, and filled rectangles without text, such as the bars of a chart. */
  figures: Box[];
}

/** In points. A filled rectangle that is thinner is a line. */
const MAX_RULE_THICKNESS = 3;
/** In points. Lines that are closer than this touch. */
export const RULE_TOLERANCE = 2.5;
const MIN_RULE_LENGTH = 5;
/** Grouping is quadratic. A page with more is a map or a plot. */
const [MAX_RULES, MAX_SHAPES] = [1500, 4000];

export const isHorizontal = ({ x, right, top, bottom }: Box): boolean => right - x > bottom - top;
const hasRuleThickness = ({ x, right, top, bottom }: Box): boolean =>
  Math.min(right - x, bottom - top) <= MAX_RULE_THICKNESS;

function mergeHorizontalRules(rules: Rule[]): Rule[] {
  const tracks: Rule[][] = [];
  for (const rule of rules.sort((a, b) => a.top - b.top)) {
    const track = tracks.at(-1);
    if (track && rule.top - (track[0] as Rule).top < 1.5) track.push(rule);
    else tracks.push([rule]);
  }
  return tracks.flatMap((track) => {
    const merged: Rule[] = [];
    for (const rule of track.sort((a, b) => a.x - b.x)) {
      const last = merged.at(-1);
      if (!last || rule.x > last.right + RULE_TOLERANCE) merged.push({ ...rule, bottom: rule.top });
      else
        Object.assign(last, { right: Math.max(last.right, rule.right), isShading: last.isShading && rule.isShading });
    }
    return merged.filter(({ x, right }) => right - x >= MIN_RULE_LENGTH);
  });
}

const transposeRule = ({ x, right, top, bottom, isShading }: Rule): Rule => ({
  x: top,
  right: bottom,
  top: x,
  bottom: right,
  isShading,
});

function getShapeRules(shape: Shape): Rule[] {
  const { x, right, top, bottom } = shape;
  const [centerX, centerY] = [(x + right) / 2, (top + bottom) / 2];
  if (hasRuleThickness(shape))
    return isHorizontal(shape)
      ? [{ x, right, top: centerY, bottom: centerY, isShading: false }]
      : [{ x: centerX, right: centerX, top, bottom, isShading: false }];
  return [
    ...[top, bottom].map((y) => ({ x, right, top: y, bottom: y, isShading: true })),
    ...[x, right].map((edge) => ({ x: edge, right: edge, top, bottom, isShading: true })),
  ];
}

/** Whether `rule` underlines or strikes through text: it lies at a baseline, and no part of it is far from that text. */
function isTextDecoration(rule: Rule, runBoxes: Box[]): boolean {
  const decorated = runBoxes.filter(
    (box) =>
      box.x < rule.right && box.right > rule.x && rule.top > box.top && rule.top < 1.5 * box.bottom - 0.5 * box.top,
  );
  const textWidth = decorated.reduce((sum, { x, right }) => sum + Math.min(right, rule.right) - Math.max(x, rule.x), 0);
  const { x, right } = uniteBoxes(decorated);
  return textWidth > 0.85 * (rule.right - rule.x) && rule.x > x - 1.5 && rule.right < right + 4;
}

/** Returns the ruling lines and figures of a page, in page coordinates. */
export function findPageGraphics({ shapes, strokes }: PageDrawing, runs: TextRun[]): PageGraphics {
  const lines = shapes.filter((shape) => shape.kind !== 'image' && hasRuleThickness(shape));
  const areas = shapes.filter((shape) => shape.kind !== 'image' && !hasRuleThickness(shape));
  if (areas.length > MAX_SHAPES) return { rules: [], figures: [] };
  const runBoxes = lines.length + areas.length + strokes.length > 0 ? runs.map(getRunBox) : [];
  // A rectangle in the color of its background has no visible edge. Word processors draw one behind each line of a cell.
  const fills = areas.filter(
    (shape, index) =>
      shape.kind === 'rectangle' &&
      shape.color !==
        (
          areas.findLast((other, otherIndex) => otherIndex < index && containsBox(other, shape, 1)) ?? {
            color: '#ffffff',
          }
        ).color,
  );
  const segments = [
    ...strokes
      .filter((box) => box.x <= box.right && box.top <= box.bottom)
      .map((box) => ({ ...box, isShading: false })),
    ...[...lines, ...fills].flatMap(getShapeRules),
  ];
  const horizontal = mergeHorizontalRules(segments.filter(isHorizontal));
  const vertical = mergeHorizontalRules(segments.filter((rule) => !isHorizontal(rule)).map(transposeRule));
  const figures = [
    ...areas.filter(({ kind }) => kind === 'figure'),
    ...fills.filter((fill) => !runBoxes.some((box) => hasOverlap(fill, box))),
  ];
  if (horizontal.length + vertical.length > MAX_RULES) return { rules: [], figures };
  return {
    rules: [...horizontal.filter((rule) => !isTextDecoration(rule, runBoxes)), ...vertical.map(transposeRule)],
    figures,
  };
}

export const rotateGraphics = ({ rules, figures }: PageGraphics, rotation: number): PageGraphics => ({
  rules: rules.map((rule) => ({ ...rule, ...rotateBox(rule, rotation) })),
  figures: figures.map((figure) => rotateBox(figure, rotation)),
});

/** Groups rules that touch, directly or through others. */
export function groupConnectedRules(rules: Rule[]): Rule[][] {
  const remaining = new Set(rules);
  const groups: Rule[][] = [];
  for (const first of remaining) {
    const group = [first];
    remaining.delete(first);
    for (const member of group)
      for (const rule of remaining)
        if (hasOverlap(member, rule, RULE_TOLERANCE) && remaining.delete(rule)) group.push(rule);
    groups.push(group);
  }
  return groups;
}
