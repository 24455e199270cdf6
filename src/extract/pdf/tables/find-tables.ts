import { type Box, containsBox, hasOverlap, uniteBoxes } from '../geometry.ts';
import { createLine, type PdfTable, type TextLine } from '../lines.ts';
import {
  type Fragment,
  getCenterX,
  getCenterY,
  getTextBox,
  groupIntoBaselines,
  splitIntoFragments,
} from './fragments.ts';
import { buildTableGrid } from './grid.ts';
import { isPlausibleTable } from './plausibility.ts';
import { findRuledRegions, RULED_GAP_EM } from './ruled-regions.ts';
import { isHorizontal, type PageGraphics, RULE_TOLERANCE, rotateGraphics } from './rules.ts';
import { findUnruledRange, UNRULED_GAP_EM } from './unruled-regions.ts';

/** Finding columns is quadratic in the number of fragments. */
const MAX_FRAGMENTS = 10_000;

/** Returns a line without text that stands for `table` in the reading order. */
function createTableLine(table: PdfTable): TextLine {
  const fragments = table.rows.flat(2);
  const { x, right } = uniteBoxes(fragments.map(getTextBox));
  const y = fragments.reduce((max, fragment) => Math.max(max, fragment.y), -Infinity);
  return { ...(fragments[0] as Fragment), text: '', runs: [], cells: [], monospaceRatio: 0, x, right, y, table };
}

function detectTable(lines: TextLine[], region: Box, graphics: PageGraphics, isRuled: boolean): TextLine | undefined {
  const rules = graphics.rules.filter((rule) =>
    isRuled ? containsBox(region, rule, 2 * RULE_TOLERANCE) : isHorizontal(rule) && hasOverlap(region, rule),
  );
  const verticalRules = rules.filter((rule) => !isHorizontal(rule));
  const fragments = lines.flatMap((line) =>
    splitIntoFragments(line, verticalRules, isRuled ? RULED_GAP_EM : UNRULED_GAP_EM),
  );
  if (fragments.length < 3 || fragments.length > MAX_FRAGMENTS) return undefined;
  const table = buildTableGrid(groupIntoBaselines(fragments), rules);
  return isPlausibleTable(table, { rules, figures: graphics.figures }, isRuled) ? createTableLine(table) : undefined;
}

/** Replaces the text of each table that has ruling lines with one line. The other lines keep their order. */
export function extractRuledTables(pageLines: TextLine[], pageGraphics: PageGraphics): TextLine[] {
  let lines = pageLines;
  if (pageGraphics.rules.length < 2) return lines;
  for (const [rotation, rotatedLines] of Map.groupBy(pageLines, (line) => line.rotation)) {
    const graphics = rotateGraphics(pageGraphics, rotation);
    for (const region of findRuledRegions(rotatedLines, graphics.rules)) {
      const isInside = (text: Pick<TextLine, 'x' | 'right' | 'y' | 'fontSize' | 'rotation'>): boolean =>
        text.rotation === rotation &&
        getCenterY(text) > region.top &&
        getCenterY(text) < region.bottom &&
        getCenterX(text) > region.x &&
        getCenterX(text) < region.right;
      const selectText = (line: TextLine, shouldBeInside: boolean): TextLine[] => {
        const isBeside = line.y + line.fontSize < region.top || line.y - 2 * line.fontSize > region.bottom;
        if (line.table || isBeside) return shouldBeInside ? [] : [line];
        const runs = line.runs.filter((run) => isInside(run) === shouldBeInside);
        if (runs.length === line.runs.length) return [line];
        return runs.length > 0 ? [createLine(runs)] : [];
      };
      // A frame around a table is not another table.
      if (lines.some((line) => line.table && isInside(line))) continue;
      const tableLine = detectTable(
        lines.flatMap((line) => selectText(line, true)),
        region,
        graphics,
        true,
      );
      if (!tableLine) continue;
      const firstIndex = lines.findIndex((line) => line.runs.some(isInside));
      lines = lines.flatMap((line, index) => [
        ...selectText(line, false),
        ...(index === firstIndex ? [tableLine] : []),
      ]);
    }
  }
  return lines;
}

/** Replaces each sequence of lines whose cells align in columns with one line. */
export function extractUnruledTables(lines: TextLine[], pageGraphics: PageGraphics): TextLine[] {
  const parts: TextLine[][] = [];
  let copiedCount = 0;
  for (let index = 0; index < lines.length; index++) {
    const [start, end] = (!lines[index]?.table && findUnruledRange(lines, index, copiedCount)) || [index, index + 1];
    if (end - start < 2) continue;
    const members = lines.slice(start, end);
    const graphics = rotateGraphics(pageGraphics, members[0]?.rotation ?? 0);
    const tableLine = detectTable(members, uniteBoxes(members.map(getTextBox)), graphics, false);
    if (tableLine) {
      parts.push(lines.slice(copiedCount, start), [tableLine]);
      copiedCount = end;
    }
    index = end - 1;
  }
  return [...parts, lines.slice(copiedCount)].flat();
}
