import { type ChangelogLine, getIndentation, LIST_ITEM } from './changelog-lines.ts';

const BREAKING_TITLE =
  /(?<!non[- ]?|\bno )(?:breaking|incompatib)|^\W*(?:removed|removals?|(?:api|feature) removals?|major changes\W*$|migrati|upgrad(?:ing|e (?:notes|guide)))/i;
const BREAKING_TEXT = new RegExp(
  [
    String.raw`\bbreaking(?:[ -]changes?\b|\W{0,3}[:\])*])|💥`,
    String.raw`\bbackwards?[- ]incompatible|\bincompatible change|\bsemver-major\b|\bdrop(?:s|ped)? support\b|\bno longer support`,
    // Conventional Commits mark a breaking change with `!`.
    String.raw`^\W*\w+(?:\([^()]*\))?!:`,
    String.raw`^\W*(?:drop|remove)(?:s|d|ped)? (?:[\w.,/<> -]{0,40} )?(?:support\b|deprecated\b)`,
  ].join('|'),
  'i',
);
const NEGATED_BREAKING =
  /\b(?:non|no|zero|not|without|avoid\w*|revert\w*|fix\w*|accidental\w*)\b[\w -]{0,24}(?:breaking|incompatible)/i;
/** A short line that serves as a heading: `**Breaking changes**`, or `Bug fixes:`. */
const LABEL = /^ {0,3}(?:\*\*[^*]{1,60}\*\*:?|__[^_]{1,60}__:?|[\w⚠][^.:]{0,50}:|[A-Z][A-Z ]{3,40})$/u;
const LABEL_LEVEL = 7;
const BLANK_LINE: ChangelogLine = { text: '', level: 0, isCode: false };

const getTitleLevel = ({ text, level, isCode }: ChangelogLine): number =>
  level || (!isCode && LABEL.test(text) && !LIST_ITEM.test(text) ? LABEL_LEVEL : 0);

/** Returns the end of the list item or paragraph at `start`. With `includeNested`, an item includes its nested blocks. */
function findEntryEnd(lines: ChangelogLine[], start: number, includeNested: boolean): number {
  const firstLine = lines[start]?.text ?? '';
  let end = start + 1;
  for (let index = end; index < lines.length; index++) {
    const line = lines[index];
    if (!line || line.level) break;
    if (!line.text) continue;
    const isContinuation = index === end && !LIST_ITEM.test(line.text) && !getTitleLevel(line);
    const isNested = line.isCode || getIndentation(line.text) > getIndentation(firstLine);
    if (!isContinuation && !(includeNested && isNested)) break;
    end = index + 1;
  }
  return end;
}

function findSubsectionEnd(lines: ChangelogLine[], start: number, level: number): number {
  let end = start + 1;
  for (let line = lines[end]; line; line = lines[++end])
    if (getTitleLevel(line) > 0 && getTitleLevel(line) <= level) break;
  return end;
}

/** Separates the subsections and entries of a release that its authors marked as breaking, or that remove support. */
export function separateBreakingChanges(lines: ChangelogLine[]): { breaking: ChangelogLine[]; other: ChangelogLine[] } {
  // Entries precede subsections, so that none appears to belong to a subsection's heading.
  const entries: ChangelogLine[] = [];
  const subsections: ChangelogLine[] = [];
  const other: ChangelogLine[] = [];
  /** The enclosing list items, which give a nested entry its subject, as in `deps: body-parser@2`. */
  let parents: ChangelogLine[] = [];
  let index = 0;
  for (let line = lines[0]; line; line = lines[index]) {
    const level = getTitleLevel(line);
    const indentation = getIndentation(line.text);
    if (line.text) parents = parents.filter(({ text }) => getIndentation(text) < indentation);
    let end = level || !line.text || line.isCode ? index + 1 : findEntryEnd(lines, index, false);
    const text = lines
      .slice(index, end)
      .map((entryLine) => entryLine.text.trim())
      .join(' ');
    const isLabelItem = LIST_ITEM.test(line.text) && /^\W*(?:breaking|removed?)\W*$/i.test(text);
    const isBreaking = level
      ? BREAKING_TITLE.test(text)
      : !line.isCode && (isLabelItem || BREAKING_TEXT.test(text)) && !NEGATED_BREAKING.test(text);
    const breaking = level ? subsections : entries;
    if (isBreaking) {
      end = level ? findSubsectionEnd(lines, index, level) : findEntryEnd(lines, index, true);
      if (breaking.at(-1)?.text && (level || !LIST_ITEM.test(line.text))) breaking.push(BLANK_LINE);
      breaking.push(...parents.splice(0));
    } else if (LIST_ITEM.test(line.text) && !line.isCode) parents.push(line);
    for (const entryLine of lines.slice(index, end)) (isBreaking ? breaking : other).push(entryLine);
    index = end;
  }
  const separator = entries.length > 0 && subsections.length > 0 ? [BLANK_LINE] : [];
  return { breaking: [...entries, ...separator, ...subsections], other };
}
