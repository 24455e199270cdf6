import { getTagByName } from './html/parse/tags.ts';

const HTML_START = /^<(?:!doctype\s+html|html|head|body)[\s>]/i;
const HTML_TAG =
  /^<(?:a|article|b|base|blockquote|br|center|div|font|form|h[1-6]|header|hr|iframe|img|li|link|main|meta|nav|noscript|ol|p|pre|script|section|span|style|table|title|ul)[\s/>]/i;

/** Returns the start of the text, after any XML declaration and comments. */
function skipProlog(text: string): string {
  let head = text.slice(0, 32_768).trimStart();
  while (head.startsWith('<!--') || head.startsWith('<?xml')) {
    const terminator = head[1] === '!' ? '-->' : '>';
    const end = head.indexOf(terminator);
    head = end < 0 ? '' : head.slice(end + terminator.length).trimStart();
  }
  return head;
}

/** Finds a markdown heading or fence. A README often starts with HTML, such as a centered logo. */
function hasMarkdownSyntax(head: string): boolean {
  const rawTextOffset = head.search(/<(?:pre|script|style|textarea|code|body)[\s>]/i);
  if (/^[^<\n]+\n(?:={3,}|-{3,})\r?\n/.test(head)) return true;
  return /^(?:#{1,6} \S|```)/m.test(rawTextOffset < 0 ? head : head.slice(0, rawTextOffset));
}

/** Detects XML without a declaration by a root element that is not HTML, and a Vue component by its `template`. */
function isOtherMarkup(head: string, text: string): boolean {
  const root = /^<([\w:]+)[\s>]/.exec(head)?.[1];
  if (!root) return false;
  if (root === 'template') return /<\/(?:template|script|style)>$/.test(text.trimEnd().slice(-12));
  return !getTagByName(root).index && text.trimEnd().endsWith(`</${root}>`);
}

const SOURCE_CODE_START =
  /^(?:\{\s*["}]|\[\s*[[{"\]\d-]|#!|#include|<\?php|\/[/*]|---\r?\n|['"]use |(?:import|export|package|from|const|function|def|class|using) [^\n]*[;={(:'"]\r?\n)/;

/** Whether a text starts like a program or a data file. Front matter is excluded, because markdown has it too. */
export function isSourceCode(text: string): boolean {
  const head = skipProlog(text);
  return (
    text.startsWith('<?') || (SOURCE_CODE_START.test(head) && !head.startsWith('---')) || isOtherMarkup(head, text)
  );
}

/** Whether a text is an HTML page. Servers mislabel documents, so the content can override `contentType`. */
export function isHtml(text: string, contentType = ''): boolean {
  const type = contentType.split(';')[0]?.trim().toLowerCase() ?? '';
  const head = skipProlog(text);
  const isHtmlType = type === 'text/html' || type === 'application/xhtml+xml';
  const isGenericType = type === '' || type.endsWith('/octet-stream') || type.includes('unknown');
  // HTML that is served as text/plain is source code, and is not converted.
  if (!isHtmlType && !isGenericType) return /(?:xml|json)$/.test(type) && HTML_START.test(head);
  if (HTML_START.test(head)) return true;
  if (hasMarkdownSyntax(head)) return false;
  if (HTML_TAG.test(head)) return true;
  if (!isHtmlType || SOURCE_CODE_START.test(head) || isOtherMarkup(head, text)) return false;
  // Server warnings may precede a page, and an HTML fragment may start with text or any element.
  if (
    /<(?:!doctype\s+html|html|body)[\s>]/i.test(head.slice(0, 2000)) &&
    !/["'`]\s*<(?:!doctype|html|body)/i.test(head)
  )
    return true;
  if (/^\s*<\?xml|^\s*<(?:rss|feed|svg|urlset|[\w:-]+\s[^>]*xmlns)/.test(text.slice(0, 500))) return false;
  const unquotedHead = head.replace(/(["'`])[^\n]{0,300}?\1/g, '');
  return /<\/(?:a|b|i|p|em|strong|code|div|span|li|td|dd|h[1-6])>|<(?:br|p)\s*\/?>/i.test(unquotedHead) || head === '';
}
