import { getTagByName } from '../parse/tags.ts';

const TEX_FORMULA =
  /\$\$[^$]{1,4000}\$\$|\\\[.{1,2000}?\\\]|\\\(.{1,500}?\\\)|\$[^\s$](?:[^$]{0,300}[^\s$])?\$(?!\d)|\\begin\{[a-z*]{1,12}\}.{1,2000}?\\end\{[a-z*]+\}/g;

function escapeMarkdownSyntax(text: string): string {
  let escaped = text.includes('\\') ? text.replace(/\\(?=[!-/:-@[-`{-~])/g, '\\\\') : text;
  // A delimiter is escaped only if a second one could pair with it.
  if (/\*[^\s*][^*]*\*/.test(escaped) && /[^\s*]\*/.test(escaped))
    escaped = escaped.replace(/(?<=\S)\*|\*(?=\S)/g, '\\*');
  if (/(?:^|[\s(])_/.test(escaped) && /[^\s_]_+(?:$|[\s.,;:)(])/.test(escaped))
    escaped = escaped.replace(/(?<=^|[\s(])_+(?=[^\s_])/g, (run) => '\\_'.repeat(run.length));
  if (escaped.includes('`') && (escaped.includes('``') || escaped.split('`').length % 2 === 0))
    escaped = escaped.replaceAll('`', '\\`');
  if (escaped.includes('~~')) escaped = escaped.replace(/~(?=~)/g, '\\~');
  if (escaped.includes('](')) escaped = escaped.replaceAll('](', ']\\(');
  // `Vec<T>` and `<name>` are left unescaped. Only a real HTML tag would be parsed as markup.
  return escaped.includes('<')
    ? escaped.replace(/(?<!\w)<(?=!--|\/?([a-z][a-z\d]{0,9})[\s/>])/g, (bracket, name?: string) =>
        !name || getTagByName(name).index ? '\\<' : bracket,
      )
    : escaped;
}

/** Escapes only what Markdown would misparse. TeX formulas are left unescaped, and delimited with dollar signs. */
export function escapeMarkdownText(text: string, hasTexRenderer: boolean): string {
  if (!(text.includes('$') || text.includes('\\'))) return escapeMarkdownSyntax(text);
  let escaped = '';
  let offset = 0;
  const hasTexCommands = hasTexRenderer || /\\[([][^\n]{0,200}?(?:\\[a-z]{2}|[\w}][_^][\w{])/.test(text);
  for (const { 0: tex, index } of text.matchAll(TEX_FORMULA)) {
    const hasDollarDelimiters = tex[0] === '$';
    if (!(hasDollarDelimiters ? hasTexRenderer || /[\\^_]/.test(tex) : hasTexCommands || tex[1] === 'b')) continue;
    const delimiter = hasDollarDelimiters || tex[1] === 'b' ? '' : tex[1] === '[' ? '$$' : '$';
    escaped +=
      escapeMarkdownSyntax(text.slice(offset, index)) +
      (delimiter ? delimiter + tex.slice(2, -2).trim() + delimiter : tex);
    offset = index + tex.length;
  }
  return escaped + escapeMarkdownSyntax(text.slice(offset));
}

/** Prevents `text` at the start of a line from parsing as a heading or its underline, a block quote, a thematic break or fence. */
export function escapeLineStart(text: string): string {
  const code = text.charCodeAt(0);
  if (code > 62 && code !== 126 && code !== 95) return text;
  return /^(?:#{1,6}(?: |$)|>|~$|[-=_*]{3,}$|--$|==?$)/.test(text) ? `\\${text}` : text;
}

/** Returns at least `minLength` backticks, and more than the longest run of them in `code`. */
export function buildBacktickFence(code: string, minLength: number): string {
  let longestRun = minLength - 1;
  if (code.includes('`')) for (const [run] of code.matchAll(/`+/g)) longestRun = Math.max(longestRun, run.length);
  return '`'.repeat(longestRun + 1);
}

export function formatCodeSpan(code: string): string {
  const fence = buildBacktickFence(code, 1);
  return fence.length > 1 ? `${fence} ${code} ${fence}` : fence + code + fence;
}
