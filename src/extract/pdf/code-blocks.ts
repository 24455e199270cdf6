import { formatCodeBlock } from '../../text/fenced-code.ts';
import { formatInlineRuns } from './inline-text.ts';
import { getHorizontalExtent, getRunSeparator, splitRun, type TextLine } from './lines.ts';

/** Wider than any page. It keeps a run far outside the page from producing megabytes of spaces. */
const MAX_SPACE_COUNT = 200;
/** The typographic characters that typesetters substitute for ASCII in code. */
const ASCII_EQUIVALENTS: Record<string, string> = { '−': '-', '˜': '~', ˆ: '^', '∗': '*' };

/** Formats monospaced lines as a fenced block. Indentation and blank lines are derived from their positions. */
export function formatPdfCodeBlock(lines: TextLine[]): string {
  const left = getHorizontalExtent(lines).x;
  const spacings = lines.map((line, index) => line.y - (lines[index - 1]?.y ?? line.y));
  const maxLineHeight = 1.4 * (lines[0]?.fontSize ?? 0);
  const lineHeight = spacings.reduce((min, spacing) => (spacing > 0 ? Math.min(min, spacing) : min), maxLineHeight);
  const rows = lines.map(({ runs, fontSize }, lineIndex) => {
    const sample = runs.find((run) => run.isMonospace && run.right > run.x);
    const charWidth = sample ? (sample.right - sample.x) / sample.text.length : 0.6 * fontSize;
    let row = (spacings[lineIndex] ?? 0) > 1.6 * lineHeight ? '\n' : '';
    for (const [index, run] of runs.entries()) {
      const previous = runs[index - 1];
      const spaceCount = Math.min(MAX_SPACE_COUNT, Math.round((run.x - (previous?.right ?? left)) / charWidth));
      if (spaceCount > 0) row += ' '.repeat(spaceCount);
      else if (!run.isMonospace || !previous?.isMonospace) row += getRunSeparator(run, previous);
      row += run.text;
    }
    return row;
  });
  return formatCodeBlock(rows.join('\n').replace(/[−˜ˆ∗]/g, (character) => ASCII_EQUIVALENTS[character] ?? character));
}

/** Formats statements in a proportional font as a fenced block, with two spaces for each level of indentation. */
export function formatPseudocode(lines: TextLine[]): string {
  const statements = lines.map((line) => {
    const words = line.runs.flatMap((run) => splitRun(run, () => true));
    const lineNumber = words.length > 1 && /^\d+:?$/.test(words[0]?.text ?? '') ? `${words.shift()?.text} ` : '';
    return { lineNumber, x: words[0]?.x ?? line.x, text: formatInlineRuns(words, line, false), em: line.fontSize };
  });
  const indents: number[] = [];
  for (const { x, em } of statements.toSorted((a, b) => a.x - b.x))
    if (x > (indents.at(-1) ?? -Infinity) + 0.6 * em) indents.push(x);
  const numberWidth = statements.reduce((max, { lineNumber }) => Math.max(max, lineNumber.length), 0);
  const rows = statements.map(({ lineNumber, x, text }) => {
    const level = Math.min(
      MAX_SPACE_COUNT / 2,
      indents.findLastIndex((indent) => indent <= x),
    );
    return (lineNumber || level > 0 ? lineNumber.padStart(numberWidth) : '') + '  '.repeat(level) + text;
  });
  return formatCodeBlock(rows.join('\n'));
}
