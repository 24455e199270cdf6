import type { Box } from '../geometry.ts';
import { createLine, getHorizontalGap, splitRun, type TextLine, type TextRun } from '../lines.ts';
import type { Rule } from './rules.ts';

/** One line of one cell. */
export type Fragment = TextLine;

/** The fragments on one baseline, from left to right. */
export interface Baseline {
  y: number;
  fontSize: number;
  fragments: Fragment[];
}

/** A bullet or a currency sign, which belongs to the text after it however wide the gap. */
const PREFIX = /^[•◦▪■●○‣∙\uf0b7\uf0a7\uf0d8$€£¥]$/;
const NUMERIC = /^[(<>≤≥~∼≈±+−–-]? ?[$€£¥]? ?\.?\d[\d.,:/ ±×−–+()-]*(%|[a-zA-Z]{1,2})?[)*†]*$/;

export const isNumeric = ({ text }: Pick<Fragment, 'text'>): boolean => text.length < 30 && NUMERIC.test(text);
export const getCenterX = ({ x, right }: Pick<Box, 'x' | 'right'>): number => (x + right) / 2;
/** The height of the middle of the lowercase letters. */
export const getCenterY = ({ y, fontSize }: Pick<Fragment, 'y' | 'fontSize'>): number => y - 0.3 * fontSize;

export const getTextBox = ({ x, right, y, fontSize }: Fragment): Box => ({
  x,
  right,
  top: y - 0.8 * fontSize,
  bottom: y + 0.2 * fontSize,
});

/** Splits a line at vertical rules, and at gaps of at least `minGapEm`. */
export function splitIntoFragments(line: TextLine, verticalRules: Rule[], minGapEm: number): Fragment[] {
  const centerY = getCenterY(line);
  const ruleXs = verticalRules.filter(({ top, bottom }) => top < centerY && bottom > centerY).map(({ x }) => x);
  const hasRule = (left: number, right: number): boolean => ruleXs.some((x) => x > left - 1 && x < right + 1);
  const isWide = (gap: number, { isMonospace, fontSize }: TextRun): boolean =>
    gap >= Math.max(minGapEm, isMonospace ? 0.9 : 0) * fontSize;
  const runs: TextRun[] = [];
  for (const run of line.isRtl ? line.runs.toReversed() : line.runs)
    runs.push(...splitRun(run, (left, right) => isWide(right - left, run) || hasRule(left, right)));
  const groups: TextRun[][] = [];
  for (const [index, run] of runs.entries()) {
    const previous = runs[index - 1];
    const isPrefix = groups.at(-1)?.length === 1 && PREFIX.test(previous?.text ?? '');
    const isBoundary =
      !previous ||
      hasRule(previous.right, run.x) ||
      (!isPrefix && isWide(getHorizontalGap(previous, run), previous.fontSize > run.fontSize ? previous : run));
    if (isBoundary) groups.push([run]);
    else groups.at(-1)?.push(run);
  }
  return groups.length === 1 ? [line] : groups.map(createLine);
}

/** Returns the baselines from top to bottom. */
export function groupIntoBaselines(fragments: Fragment[]): Baseline[] {
  const baselines: Baseline[] = [];
  for (const fragment of fragments.toSorted((a, b) => a.y - b.y)) {
    const { y, fontSize } = fragment;
    const last = baselines.at(-1);
    if (last && y - last.y < 0.3 * Math.max(fontSize, last.fontSize)) {
      last.fragments.push(fragment);
      last.fontSize = Math.max(fontSize, last.fontSize);
    } else baselines.push({ y, fontSize, fragments: [fragment] });
  }
  for (const baseline of baselines) baseline.fragments.sort((a, b) => a.x - b.x);
  return baselines;
}
