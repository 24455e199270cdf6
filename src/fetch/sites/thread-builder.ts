// Builds the markdown of a discussion. Only this file writes a level-2 heading, so each one marks a real post.
import type { Notice } from '../../core/notice.ts';
import type { Result } from '../../core/result.ts';
import { cleanMarkdown } from '../../extract/hidden-text/clean-markdown.ts';
import { getBlockDelimiters, parseBlocks } from '../../text/markdown-blocks.ts';
import { demoteHeadings } from '../../text/sections.ts';
import type { RawPage, ReaderMetadata } from '../readers/reader.ts';
import { buildMarkdownPage, formatFieldList, type MarkdownSection } from './markdown-builder.ts';

export interface ThreadPost {
  /** The URL fragment by which the site links to the post. It must be unique, because it also delimits hidden text. */
  anchor: string;
  /** Without `#` markers. A display name in it must have passed `escapeDisplayName`. */
  heading: string;
  /** The markdown that the author wrote. */
  body: string | null | undefined;
}

interface Thread {
  /** The opening post, whose heading is the title. */
  openingPost: ThreadPost;
  /** Listed under the title. */
  fields: Parameters<typeof formatFieldList>[0];
  replies: ThreadPost[];
  metadata: ReaderMetadata;
  notices?: Notice[];
}

const POST_HEADING_LEVEL = 2;
/** What a reader may take for a post's heading even inside a code block, where `demoteHeadings` changes nothing. */
const HEADING_LOOKALIKE = /^[^\S\n]*##(?!#)/m;
/** Headings that `demoteHeadings` does not parse: HTML, nested in a list item, or with an unusual underline. */
const UNPARSED_HEADING = /<h[12][\s>]|^[ \t]*(?:(?:[-*+]|\d{1,9}[.)]) +){1,8}##?\s|\S[ \t]*\n {0,3}(?:-+|=+)[ \t]*$/im;
const SENTINEL_HEADING = '## end';

/** Escapes the punctuation with which a freely chosen name could add a role or a score to its heading. */
export const escapeDisplayName = (name: string): string => name.replace(/[\\(),<[\]`]/g, '\\$&');

export const formatUnreadCount = (unreadCount: number, totalCount: number, itemName: string): string =>
  `${unreadCount} of ${totalCount} ${itemName} ${unreadCount === 1 ? 'was' : 'were'} not read.`;

const removeHiddenMarkup = (markdown: string): string =>
  cleanMarkdown(markdown, { isRendered: true, showsScripts: true });

/** Whether `markdown` can neither start a post nor leave a code block open for the next one. */
function isSelfContained(markdown: string): boolean {
  if (HEADING_LOOKALIKE.test(markdown)) return false;
  const text = `${markdown}\n\n${SENTINEL_HEADING}`;
  const blocks = parseBlocks(text);
  const hasUnparsedHeading = blocks.some(
    (block, index) =>
      block.kind !== 'code' &&
      // Includes the next line, because an underline may have been parsed as a separate block.
      UNPARSED_HEADING.test(
        text
          .slice(block.start, block.kind === 'heading' ? block.end : blocks[index + 1]?.bodyStart)
          .replace(/`[^`\n]+`/g, 'code'),
      ),
  );
  // CommonMark ends a list item's code block with the item, but `parseBlocks` only at the closing fence.
  const hasDedentedCode = blocks.some((block) => {
    const isNested = /^\s/.test(getBlockDelimiters(text, block).close);
    return isNested && /\n\S/.test(text.slice(block.start, block.end));
  });
  return blocks.at(-1)?.kind === 'heading' && !hasUnparsedHeading && !hasDedentedCode;
}

/** Demotes the headings of `body`. If that does not confine it to its post, formats all of it as a block quote. */
function formatPostBody(body: string): string {
  // Hidden text is removed first, because its removal can join the rest into a heading or a code fence.
  const text = removeHiddenMarkup(body.replace(/\r\n|[\r\u2028\u2029]/g, '\n'))
    .replaceAll('\f', '\n')
    .trimEnd();
  // The leading line break prevents a rule on the first line from being parsed as front matter.
  const demotedText = demoteHeadings(POST_HEADING_LEVEL, `\n${text}`).slice(1);
  // The whole page is cleaned again after conversion, which must not change the structure that was checked.
  const isConfined = isSelfContained(`\n${demotedText}`) && removeHiddenMarkup(demotedText) === demotedText;
  return isConfined ? demotedText : demotedText.replace(/^/gm, '> ');
}

function formatPost({ anchor, heading, body }: ThreadPost, level: number, fieldList = ''): MarkdownSection {
  const headingLine = `${'#'.repeat(level)} ${heading.replace(/[\s\x85]+/g, ' ')}`;
  const text = [headingLine, fieldList, body?.trim() && formatPostBody(body)].filter(Boolean).join('\n\n');
  return { anchor, text };
}

/** Formats one reply, for a page that is not a whole thread. */
export const formatReply = (post: ThreadPost): MarkdownSection => formatPost(post, POST_HEADING_LEVEL);

/** Builds a page of the opening post and its replies, in which no author can forge or hide another's heading. */
export function buildThreadPage(
  url: URL,
  { openingPost, fields, replies, metadata, notices }: Thread,
): Result<RawPage> {
  const sections = [formatPost(openingPost, 1, formatFieldList(fields)), ...replies.map(formatReply)];
  return buildMarkdownPage(url, sections, metadata, notices);
}
