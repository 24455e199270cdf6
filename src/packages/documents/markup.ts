// Converts the markup of doc comments and manuals to markdown, as far as ranking and reading need it.
import { joinDedentedLines } from './declaration.ts';

const RST_UNDERLINE = /^([=\-~^"'`*+#])\1{2,}\s*$/;
const HTML_ENTITIES: Record<string, string> = { lt: '<', gt: '>', amp: '&', quot: '"', nbsp: ' ', '#64': '@' };

/** Converts reStructuredText headings. Line numbers stay the same. */
export function convertRstHeadings(text: string): string {
  if (!/^(?:===|---|~~~|\^\^\^|"""|\*\*\*|\+\+\+|###|''')/m.test(text)) return text;
  const lines = text.split('\n');
  const underlineCharacters: string[] = [];
  for (let index = 1; index < lines.length; index++) {
    const [title = '', underline = ''] = [lines[index - 1], lines[index]];
    const character = RST_UNDERLINE.exec(underline)?.[1];
    const isFence = /^(?:```|~~~)\s*$/.test(underline) && title.length > 3;
    if (!character || isFence || !title.trim() || RST_UNDERLINE.test(title)) continue;
    if (!underlineCharacters.includes(character)) underlineCharacters.push(character);
    lines[index - 1] = `${'#'.repeat(Math.min(6, underlineCharacters.indexOf(character) + 1))} ${title.trim()}`;
    lines[index] = '';
    if (lines[index - 2] === underline) lines[index - 2] = '';
  }
  return lines.join('\n');
}

/** An explicit markup block that is no directive, target, footnote or substitution, with its indented lines. */
const RST_COMMENT = /^\.\.(?: (?![_[|]|[\w:+.-]+ ?::).*\n(?:\n*[ \t].*\n)*|\n(?:[ \t].*\n(?:\n*[ \t].*\n)*)?)/gm;
/** A listing or literal block, which stays, or else a comment block or line. */
const ASCIIDOC_COMMENT =
  /^(-{4,}$|\.{4,}$|```)[\s\S]*?(?:\n\1$|(?![\s\S]))|^\/{4,}$[\s\S]*?(?:\n\/{4,}$|(?![\s\S]))|^\/\/(?!\/).*/gm;

export const clearLines = (text: string): string => text.replace(/[^\n]+/g, '');

/** Removes the comments of a reStructuredText document. Line numbers stay the same. */
export const removeRstComments = (text: string): string => `${text}\n`.replace(RST_COMMENT, clearLines).slice(0, -1);

/** Converts AsciiDoc headings and listing blocks, and removes comments. Line numbers stay the same. */
export const convertAsciiDoc = (text: string): string =>
  text
    .replace(ASCIIDOC_COMMENT, (block, fence) => (fence ? block : clearLines(block)))
    .replace(/^={1,6}(?= )/gm, (marker) => '#'.repeat(marker.length))
    .replace(/^----$/gm, '```');

/** Returns the text of the lines of a `/** … *\/` comment. */
export function stripBlockComment(lines: string[]): string {
  const text = lines.join('\n');
  const [firstLine = '', ...otherLines] = text.slice(text.indexOf('/*') + 2, text.lastIndexOf('*/') >>> 0).split('\n');
  const body = joinDedentedLines(otherLines.map((line) => line.replace(/^\s*\*(?: |(?=[\t<]|$))/, '')));
  return `${firstLine.replace(/^[*!]+/, '').trim()}\n${body}`.trim();
}

export function convertJavadoc(comment: string): string {
  const convertProse = (text: string): string =>
    text
      .replace(/\{@(?:code|literal|value)\s+((?:[^{}]|\{[^{}]*\})*)\}|<(?:code|tt)>([^<]*)<\/(?:code|tt)>/g, '`$1$2`')
      .replace(/\{@link(?:plain)?\s+#?([^\s({}]*(?:\([^(){}]*\))?)\s*([^{}]*)\}/g, (_, target, label) =>
        label ? label : `\`${target}\``,
      )
      .replace(/<h\d>([^<]*)<\/h\d>/g, '\n### $1\n')
      .replace(/\s*<li>\s*/g, '\n- ')
      .replace(/ *<p> */g, '\n')
      .replace(/<\/?(?:p|b|i|em|strong|ul|ol|li|br|a|blockquote)(?:\s[^<>]*|\/)?>/g, '');
  const convertCode = (code: string): string => {
    const lines = code.replace(/^\s*\{@code\b(.*)\}\s*$|^\s*<code>(.*)<\/code>\s*$/s, '$1$2').split('\n');
    return `\n\`\`\`java\n${joinDedentedLines(lines)}\n\`\`\`\n`;
  };
  return comment
    .split(/<\/?pre(?:\s[^<>]*)?>/)
    .map((part, index) => (index % 2 ? convertCode(part) : convertProse(part)))
    .join('')
    .replace(/&(lt|gt|amp|quot|nbsp|#64);/g, (_, name) => HTML_ENTITIES[name] ?? '')
    .replace(/\n{3,}/g, '\n\n')
    .trim();
}

/** Removes what rustdoc does not display: link definitions, and the lines of an example that start with `#`. */
export function convertRustdoc(comment: string): string {
  let isInCode = false;
  const isVisible = (line: string): boolean => {
    if (line.trimStart().startsWith('```')) isInCode = !isInCode;
    return !(isInCode ? /^\s*#(?: |$)/ : /^\[[^\]]+\]: \S+$/).test(line);
  };
  return comment.split('\n').filter(isVisible).join('\n').trim();
}
