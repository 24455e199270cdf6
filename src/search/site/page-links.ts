import { collapseWhitespace, type DomNode } from '../../extract/html/parse/dom.ts';
import type { HtmlDocument } from '../../extract/html/parse/parse-html.ts';
import { TAG_BLOCK } from '../../extract/html/parse/tags.ts';
import { findLinkTargets, formatPlainLine } from '../../text/links.ts';
import type { IndexEntry } from './indexes/index-reader.ts';
import { toSitePath } from './site-paths.ts';

/** The text between two block boundaries. */
interface TextRun {
  text: string;
  /** In a nested list or index: the entry that this one is nested under. */
  parentLabel: string;
  links: { href: string; start: number; end: number }[];
}

const CONTEXT_CHARS = 100;
const DESCRIPTION_CHARS = 200;
const MAX_LABEL_CHARS = 150;
const MAX_LINKS = 50_000;

function collectTextRuns(body: DomNode): TextRun[] {
  const runs: TextRun[] = [];
  let run: TextRun = { text: '', parentLabel: '', links: [] };
  const endRun = (parentLabel: string): void => {
    if (run.text.trim()) runs.push(run);
    run = { text: '', parentLabel, links: [] };
  };
  const visitChildren = (parent: DomNode, parentLabel: string): void => {
    for (let node = parent.firstChild; node; node = node.next) {
      if (node.name === '#text') run.text += node.text;
      else if (node.tagFlags & TAG_BLOCK || node.name === 'br') {
        endRun(parentLabel);
        const isNestedList = /^[uod]l$/.test(node.name) && /^(?:li|dd)$/.test(parent.name);
        const label = isNestedList ? (runs.at(-1)?.text.trim().slice(0, 60) ?? '') : parentLabel;
        visitChildren(node, label);
        endRun(parentLabel);
      } else {
        const href = node.name === 'a' && node.getAttribute('href');
        const link = href && { href, start: run.text.length, end: Infinity };
        if (link) run.links.push(link);
        // A card's link contains blocks, the first of which is its label.
        const linkRun = run;
        visitChildren(node, parentLabel);
        if (!link) continue;
        link.end = linkRun.text.length;
        if (linkRun !== run && !linkRun.text.trim()) runs.at(-1)?.links.push({ href, start: 0, end: MAX_LABEL_CHARS });
      }
    }
  };
  visitChildren(body, '');
  endRun('');
  return runs;
}

/** Returns the page's links within its origin, each with its label as `title` and the words around it as `text`. */
export function listHtmlLinks({ body, headElements }: HtmlDocument, pageUrl: URL): IndexEntry[] {
  const baseHref = headElements.find(({ name }) => name === 'base')?.getAttribute('href');
  const baseUrl = URL.parse(baseHref ?? '', pageUrl.href) ?? pageUrl;
  if (baseUrl.host !== pageUrl.host) return [];
  const pathsByHref = new Map<string, string | undefined>();
  const entries = new Map<string, IndexEntry>();
  const runs = collectTextRuns(body);
  for (const [runIndex, { text, parentLabel, links }] of runs.entries()) {
    for (const [linkIndex, { href, start, end }] of links.entries()) {
      const target = href.split('#')[0];
      const path = target && pathsByHref.getOrInsertComputed(target, () => toSitePath(target, baseUrl));
      if (!path || entries.size >= MAX_LINKS) continue;
      const title = collapseWhitespace(text.slice(start, Math.min(end, start + MAX_LABEL_CHARS)));
      // In an index the term precedes all of its links. In a list of commands or classes the description follows.
      const term = linkIndex > 0 && start > CONTEXT_CHARS ? text.slice(0, Math.min(40, links[0]?.start ?? 0)) : '';
      const nextRun = linkIndex === 0 && text.length < DESCRIPTION_CHARS ? runs[runIndex + 1] : undefined;
      const isDescription = nextRun && nextRun.text.slice(0, nextRun.links[0]?.start).trim().length > 3;
      const context = [
        parentLabel,
        term,
        text.slice(Math.max(0, start - CONTEXT_CHARS), start),
        text.slice(end, end + CONTEXT_CHARS),
        isDescription && !text.slice(0, start).trim() ? nextRun.text.trimStart().slice(0, DESCRIPTION_CHARS) : '',
      ];
      const entry = { path, title, text: collapseWhitespace(context.join(' ')) };
      entries.set(`${path} ${title} ${entry.text}`, entry);
    }
  }
  return [...entries.values()];
}

/** Like `listHtmlLinks`. The text of a link is its line, which in `llms.txt` holds the note about the page. */
export function listMarkdownLinks(markdown: string, baseUrl: URL): IndexEntry[] {
  const lines = markdown.split('\n').filter((line) => line.includes(']('));
  return lines.slice(0, MAX_LINKS).flatMap((line) =>
    [...findLinkTargets(line.trimStart(), baseUrl.href)].flatMap(([href, title]) => {
      const path = toSitePath(href, baseUrl);
      return path ? { path, title, text: formatPlainLine(line, 2 * DESCRIPTION_CHARS).replace(title, '') } : [];
    }),
  );
}
