import { findSpanIndex, parseBlocks } from '../../text/markdown-blocks.ts';
import { INLINE_CODE_SPAN } from '../evidence/plain-text.ts';

const ENCLOSING_FENCE = /^(\s*(`{3,9}|~{3,9}) ?(?:markdown|md|text)?[ \t]*\r?\n)(.*\n)(\2\s*)$/is;
const HTML_COMMENT_OR_CODE = new RegExp(`${INLINE_CODE_SPAN.source}|(?<comment><!--(?:(?!<!--)[^])*?-->)`, 'g');

/** Uses no-break spaces, because ordinary spaces could indent the following text into a code block. */
const maskText = (text: string): string => '\u00a0'.repeat(text.length);

function maskEnclosingFence(answer: string): string {
  const [, opening = '', fence, body = '', closing = ''] = ENCLOSING_FENCE.exec(answer) ?? [];
  // If the next fence has no language, it closes the first one: the answer only starts and ends with code blocks.
  if (!fence || new RegExp(`^${fence}(.*)`, 'm').exec(body)?.[1]?.trim() === '') return answer;
  return `${maskText(opening.slice(1))}\n${body}${maskText(closing)}`;
}

/** Masks HTML comments and a fence around the whole `answer`, and converts lone CRs to LFs. Preserves offsets. */
export function maskNonContent(answer: string): string {
  const text = maskEnclosingFence(answer.replace(/\r(?!\n)/g, '\n'));
  if (!text.includes('<!--')) return text;
  const blocks = parseBlocks(text);
  return text.replace(HTML_COMMENT_OR_CODE, (match, _ticks, _code, comment: string | undefined, offset: number) => {
    const block = blocks[findSpanIndex(blocks, offset)];
    if (!comment || !block || block.kind === 'code') return match;
    // Only a comment that starts a line can extend past its paragraph.
    return offset === block.start || text[offset - 1] === '\n' || offset + match.length <= block.end
      ? maskText(match)
      : match;
  });
}
