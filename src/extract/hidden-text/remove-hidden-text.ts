// The one point at which text that a person would not see is removed from a converted document of any format.
import type { Notice } from '../../core/notice.ts';
import type { Span } from '../../text/sentences.ts';
import { isSourceCode } from '../detect-html.ts';
import {
  escapeInvisibleCharacters,
  hasInvisibleCharacters,
  stripInvisibleCharacters,
} from '../invisible-characters.ts';
import { parseMediaType } from '../media-type.ts';
import type { ConvertOptions, Extracted } from '../types.ts';

/** `source` stays exact. `text` is prose in which markup is literal. `markdown` is prose in which it is rendered. */
type TextKind = 'source' | 'text' | 'markdown';

/** Their converters have already dropped hidden markup, so any that remains is visible text. */
const LITERAL_FORMATS = ['html', 'pdf', 'office', 'epub', 'archive', 'feed', 'sitemap', 'csv'];
const MARKDOWN_FILE = /\.(?:mdx?|markdown)$/i;
const TEXT_FILE = /\.(?:txt|text|rst|adoc)$/i;
const SOURCE_FILE =
  /\.(?!mdx?$|markdown$|te?xt$|rst$|adoc$|html?$)[a-z]\w{0,9}$|[a-z]file$|(?:requirements[\w-]*|CMakeLists)\.txt$/i;
const JSON_START = /^\s*(?:\{\s*["}]|\[\s*[[{"\d])/;
const PROSE_MEDIA_TYPE = /^text\/(?:plain|html)$|octet-stream|download|^$/;
const ESCAPE_NOTICE: Notice = { kind: 'info', message: 'Invisible characters in code are shown as \\u escapes.' };

function getTextKind(format: string, text: string, path: string, { contentType, anchors }: ConvertOptions): TextKind {
  if (format !== 'text') return LITERAL_FORMATS.includes(format) ? 'text' : 'markdown';
  const mediaType = parseMediaType(contentType);
  // A site reader labels every file as markdown.
  if (mediaType.endsWith('markdown')) return anchors && TEXT_FILE.test(path) ? 'text' : 'markdown';
  if (!PROSE_MEDIA_TYPE.test(mediaType) || SOURCE_FILE.test(path) || isSourceCode(text)) return 'source';
  return mediaType === 'text/html' || (mediaType !== 'text/plain' && MARKDOWN_FILE.test(path)) ? 'markdown' : 'text';
}

/** Cleans each anchored section on its own, so that one post's unclosed comment cannot hide the next post. */
function cleanSections(
  text: string,
  anchors: Record<string, Span> | undefined,
  cleanText: (text: string) => string,
): Pick<Extracted, 'markdown' | 'anchors'> {
  if (!anchors) return { markdown: cleanText(text) };
  const boundaries = new Set([text.length, ...Object.values(anchors).flatMap(({ start, end }) => [start, end])]);
  const newOffsets = new Map<number, number>();
  let [markdown, previousBoundary] = ['', 0];
  for (const boundary of [...boundaries].sort((left, right) => left - right)) {
    markdown += cleanText(text.slice(previousBoundary, boundary));
    newOffsets.set(boundary, markdown.length);
    previousBoundary = boundary;
  }
  const moveSpan = ({ start, end }: Span): Span => ({
    start: newOffsets.get(start) ?? 0,
    end: newOffsets.get(end) ?? 0,
  });
  return {
    markdown,
    anchors: Object.fromEntries(Object.entries(anchors).map(([name, span]) => [name, moveSpan(span)])),
  };
}

const countEscapes = (text: string): number => text.split('\\u').length - 1;

/** @param format The name of the format whose converter returned `extracted`. */
export async function removeHiddenText(
  extracted: Extracted,
  format: string,
  options: ConvertOptions,
): Promise<Extracted> {
  const { markdown: text, title, author, notices = [] } = extracted;
  const path = options.fileName ?? URL.parse(options.url ?? '')?.pathname ?? '';
  const kind = getTextKind(format, text, path, options);
  const anchors = extracted.anchors ?? options.anchors;
  const result = {
    ...extracted,
    title: title && stripInvisibleCharacters(title),
    author: author && stripInvisibleCharacters(author),
    ...(anchors && { anchors }),
  };
  if (kind !== 'markdown' && !hasInvisibleCharacters(text)) return result;

  const { cleanMarkdown } = await import('./clean-markdown.ts');
  const cleanOptions = {
    isRendered: kind === 'markdown',
    showsScripts: options.anchors !== undefined,
    keepsLineNumbers: MARKDOWN_FILE.test(path),
  };
  const cleaned = cleanSections(text, anchors, (section) =>
    kind === 'source'
      ? escapeInvisibleCharacters(section, JSON_START.test(text))
      : cleanMarkdown(section, cleanOptions),
  );
  const hasNewEscapes = countEscapes(cleaned.markdown) > countEscapes(text);
  return {
    ...result,
    ...cleaned,
    ...(result.title && kind === 'markdown' && { title: cleanMarkdown(result.title, cleanOptions).trim() || null }),
    ...(hasNewEscapes && { notices: [...notices, ESCAPE_NOTICE] }),
  };
}
