import { type Box, containsBox, getArea, uniteBoxes } from '../geometry.ts';
import { CAPTION, isCodeLine, type TextLine } from '../lines.ts';
import { isProseColumn } from '../reading-order.ts';
import { type Baseline, getCenterY, groupIntoBaselines, splitIntoFragments } from './fragments.ts';
import { groupConnectedRules, isHorizontal, RULE_TOLERANCE, type Rule } from './rules.ts';

/** In points. */
const MIN_TABLE_WIDTH = 50;
/** The narrowest gap between cells. Rules are evidence of a table, so it is narrower than without them. */
export const RULED_GAP_EM = 0.5;

/** A line is examined once for each group of rules above it. */
const fragmentsByLine = new WeakMap<TextLine, TextLine[]>();

/** Returns the text between `top` and `bottom` that overlaps `box` horizontally. */
function selectBaselines(lines: TextLine[], { x, right }: Box, top: number, bottom: number): Baseline[] {
  return groupIntoBaselines(
    lines
      .filter((line) => getCenterY(line) > top && getCenterY(line) < bottom && line.x < right && line.right > x)
      .flatMap((line) => fragmentsByLine.getOrInsertComputed(line, () => splitIntoFragments(line, [], RULED_GAP_EM)))
      .filter((fragment) => fragment.x < right && fragment.right > x),
  );
}

/** Whether a baseline can be part of a table that is as wide as `box`. */
const isInsideTable = ({ fragments }: Baseline, { x, right }: Box): boolean =>
  !CAPTION.test(fragments.map(({ text }) => text).join(' ')) &&
  fragments.every((fragment) => fragment.x > x - fragment.fontSize && fragment.right < right + fragment.fontSize);

/** Whether the text between two groups of rules consists of table rows. */
function isTableBand(lines: TextLine[], above: Box, below: Box): boolean {
  const baselines = selectBaselines(lines, above, above.bottom, below.top);
  if (baselines.length === 0) return below.top - above.bottom < 8;
  const width = above.right - above.x;
  const hasWideGap = [...baselines, { y: below.top, fontSize: baselines[0]?.fontSize ?? 0 }].some(
    ({ y, fontSize }, index) => y - (baselines[index - 1]?.y ?? above.bottom) > 3.5 * fontSize,
  );
  if (hasWideGap || !baselines.every((baseline) => isInsideTable(baseline, above))) return false;
  const fragments = baselines.flatMap((baseline) => baseline.fragments);
  if (fragments.some(({ x, right }) => x < above.x + 0.1 * width && right - x > 0.8 * width)) return false;
  // The text between two separate rules may be a section with a code example.
  const isCodeBaseline = (baseline: Baseline | undefined): boolean =>
    baseline?.fragments.length === 1 &&
    baseline.fragments.every((line) => isCodeLine(line) && line.x < above.x + 0.1 * width);
  if (baselines.some((baseline, index) => isCodeBaseline(baseline) && isCodeBaseline(baselines[index + 1])))
    return false;
  // A single line is a header or a label that spans the columns, unless it has the margins of a heading.
  if (fragments.length === 1) return below.top - above.bottom < 2.6 * (fragments[0]?.fontSize ?? 0);
  const isTwoColumnProse = baselines.length > 12 && isProseColumn(fragments);
  return !isTwoColumnProse && fragments.some(({ x }) => fragments.some((other) => other.right < x));
}

/** Adds the header above the first rule and the rows below the last, if the table has no frame. */
function extendOpenRegion(box: Box, lines: TextLine[]): Box {
  const region = { ...box };
  const isRow = (baseline: Baseline, distance: number): boolean =>
    baseline.fragments.length > 1 &&
    distance < 1.6 * baseline.fontSize &&
    isInsideTable(baseline, box) &&
    !isProseColumn(baseline.fragments) &&
    (baseline.fragments.length > 2 || (baseline.fragments[0]?.text.length ?? 0) > 2);
  for (const baseline of selectBaselines(lines, box, box.top - 50, box.top).reverse()) {
    if (!isRow(baseline, region.top - baseline.y)) break;
    region.top = baseline.y - 0.8 * baseline.fontSize;
  }
  for (const baseline of selectBaselines(lines, box, box.bottom, box.bottom + 40)) {
    if (!isRow(baseline, baseline.y - region.bottom - 0.3 * baseline.fontSize)) break;
    region.bottom = baseline.y;
  }
  return region;
}

/**
 * Returns the areas that a grid, or a stack of equally wide rules, encloses.
 * They are in order of precedence: a stack before the short rules in its header, and a grid before a frame around it.
 */
export function findRuledRegions(lines: TextLine[], rules: Rule[]): Box[] {
  const units = groupConnectedRules(rules)
    .map(uniteBoxes)
    .filter(({ x, right }) => right - x >= MIN_TABLE_WIDTH)
    .sort((a, b) => a.top - b.top);
  const stacks: Box[] = [];
  for (const unit of units) {
    const stack = stacks.findLast(
      ({ x, right }) => Math.abs(x - unit.x) + Math.abs(right - unit.right) < 4 * RULE_TOLERANCE,
    );
    if (stack && isTableBand(lines, stack, unit)) Object.assign(stack, uniteBoxes([stack, unit]));
    else stacks.push(unit);
  }
  const hasLeftEdge = (box: Box, isEdge: (rule: Rule) => boolean): boolean =>
    rules.some(
      (rule) =>
        !isHorizontal(rule) &&
        rule.x < box.x + RULE_TOLERANCE &&
        containsBox(box, rule, RULE_TOLERANCE) &&
        isEdge(rule),
    );
  const { closed = [], open = [] } = Object.groupBy(
    stacks.filter(({ top, bottom }) => bottom - top > 12).sort((a, b) => getArea(a) - getArea(b)),
    (box) => (hasLeftEdge(box, ({ top, bottom }) => bottom - top > 0.9 * (box.bottom - box.top)) ? 'closed' : 'open'),
  );
  return [...open.reverse(), ...closed].map((box) =>
    hasLeftEdge(box, ({ isShading }) => !isShading) ? box : extendOpenRegion(box, lines),
  );
}
