import { type Baseline, type Fragment, getCenterX, getCenterY, isNumeric } from './fragments.ts';
import { RULE_TOLERANCE, type Rule } from './rules.ts';

/** The boundary between two columns. */
export interface Separator {
  x: number;
  /** The vertical rules along it. Empty if it is only white space. */
  rules: Rule[];
}

export const isCrossing = (fragment: Fragment, x: number): boolean => fragment.x < x - 1 && fragment.right > x + 1;

/** Returns the index of the column that contains `x`. */
export const findColumnIndex = (separators: Separator[], x: number): number =>
  separators.findLastIndex((separator) => separator.x < x) + 1;

/** Returns the middle of each range of `x` that fewer fragments cover than the ranges beside it. */
function findCoverageMinima(fragments: Fragment[]): { x: number; coverage: number }[] {
  const edges = fragments
    .flatMap(({ x, right }) => [
      { x, change: 1 },
      { x: right, change: -1 },
    ])
    .sort((a, b) => a.x - b.x || b.change - a.change);
  let coverage = 0;
  return edges.flatMap(({ x, change }, index) => {
    coverage += change;
    const next = edges[index + 1];
    return change < 0 && next?.change === 1 && next.x - x > 1.5 ? [{ x: (x + next.x) / 2, coverage }] : [];
  });
}

/** Returns the pairs of neighboring fragments that have `x` between them. */
const findPairsAround = (baselines: Baseline[], x: number): [Fragment, Fragment][] =>
  baselines.flatMap(({ fragments }) => {
    const index = fragments.findIndex((fragment) => fragment.x > x);
    const [left, right] = [fragments[index - 1], fragments[index]];
    return left && right && left.right < x ? [[left, right] as [Fragment, Fragment]] : [];
  });

/** Finds the gaps that run through the rows. A few cells may span one. */
function findWhitespaceSeparators(baselines: Baseline[], isInRuledColumn: boolean): number[] {
  const fragments = baselines.flatMap((baseline) => baseline.fragments);
  const candidates = findCoverageMinima(fragments)
    .filter(({ x, coverage }) => {
      const pairs = findPairsAround(baselines, x);
      // Wide gaps also occur in justified text, and after the marker of a list item.
      if (isInRuledColumn)
        return pairs.filter(([left, right]) => isNumeric(right) && !/^\d+[.)]$/.test(left.text)).length > 2 * coverage;
      return pairs.length > 1.4 * coverage || coverage === 0;
    })
    .map(({ x }) => x);
  // A spanning cell leaves a minimum at each of its ends. Of two with no text between them, the better supported one counts.
  const xs: number[] = [];
  for (const x of candidates) {
    const last = xs.at(-1);
    if (last === undefined || fragments.some((fragment) => fragment.x > last && fragment.right < x)) xs.push(x);
    else if (findPairsAround(baselines, x).length > findPairsAround(baselines, last).length) xs[xs.length - 1] = x;
  }
  // Neighboring ranges that never have text on the same baseline are one column, such as a centered header over short values.
  for (let index = 0; index < xs.length; index++) {
    const [left, x, right] = [xs[index - 1] ?? -Infinity, xs[index] as number, xs[index + 1] ?? Infinity];
    const selectBetween = (min: number, max: number): Baseline[] =>
      baselines.filter((baseline) => baseline.fragments.some((fragment) => fragment.x > min && fragment.right < max));
    const [before, after] = [selectBetween(left, x), selectBetween(x, right)];
    const [fewer = [], more = []] = [before, after].sort((a, b) => a.length - b.length);
    const isHeaderOnly = fewer.every(({ y }) => y < (more[0]?.y ?? 0));
    if (fewer.length === 0) xs.splice(index--, 1);
    else if (
      isHeaderOnly &&
      getColumnGap(baselines, x) <= Math.min(...[left, right].map((edge) => getColumnGap(baselines, edge)))
    )
      xs.splice(index--, 1);
  }
  return xs;
}

/** Returns the width of the white space around `x`, ignoring fragments that span it. */
function getColumnGap(baselines: Baseline[], x: number): number {
  let [left, right] = [-Infinity, Infinity];
  for (const fragment of baselines.flatMap(({ fragments }) => fragments)) {
    if (fragment.right < x) left = Math.max(left, fragment.right);
    else if (fragment.x > x) right = Math.min(right, fragment.x);
  }
  return right - left;
}

function findRuledSeparators(fragments: Fragment[], verticalRules: Rule[]): Separator[] {
  const separators: Separator[] = [];
  for (const rule of verticalRules.toSorted((a, b) => a.x - b.x)) {
    const last = separators.at(-1);
    const hasTextBefore = fragments.some((fragment) => {
      const centerX = getCenterX(fragment);
      return centerX < rule.x && centerX > (last?.x ?? -Infinity);
    });
    if (hasTextBefore && (!last || rule.x - last.x > RULE_TOLERANCE)) separators.push({ x: rule.x, rules: [rule] });
    else last?.rules.push(rule);
  }
  return separators.filter(({ x }) => fragments.some((fragment) => getCenterX(fragment) > x));
}

export const hasRuleBeside = ({ rules }: Separator, fragment: Fragment): boolean =>
  rules.some(({ top, bottom }) => top < getCenterY(fragment) && bottom > getCenterY(fragment));

/** Returns the column boundaries from left to right: the vertical rules, and the aligned gaps between them. */
export function findSeparators(baselines: Baseline[], verticalRules: Rule[]): Separator[] {
  const ruled = findRuledSeparators(
    baselines.flatMap(({ fragments }) => fragments),
    verticalRules,
  );
  const isGrid = ruled.some(({ rules }) => rules.some(({ isShading }) => !isShading)) || ruled.length > 1;
  const unruled = [...ruled, undefined].flatMap((separator, index) => {
    const [left, right] = [ruled[index - 1]?.x ?? -Infinity, separator?.x ?? Infinity];
    const column = baselines
      .map((baseline) => ({
        ...baseline,
        fragments: baseline.fragments.filter((fragment) => fragment.x > left - 1 && fragment.right < right + 1),
      }))
      .filter(({ fragments }) => fragments.length > 0);
    const wideGapCount = column.filter(({ fragments }) =>
      fragments.some((fragment, next) => {
        const previous = fragments[next - 1];
        return previous && previous.text.length > 3 && fragment.x - previous.right > fragment.fontSize;
      }),
    ).length;
    const hasInnerColumns = column.length > 1 && wideGapCount > 0.6 * column.length;
    return findWhitespaceSeparators(column, isGrid && !hasInnerColumns).map((x) => ({ x, rules: [] }));
  });
  return [...ruled, ...unruled].sort((a, b) => a.x - b.x);
}
