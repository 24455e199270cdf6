import { readFileSync } from 'node:fs';
import { zstdDecompressSync } from 'node:zlib';
import { formatFromBytes, initSync, toDocument, toMarkdownBytes } from '@firecrawl/anydoc-wasm';
import type { Element } from 'domhandler';
import { zipSync } from 'fflate';
import type { Notice } from '../../core/notice.ts';
import { resolvePackagePath } from '../../core/package-info.ts';
import { createFailure, createSuccess, type Failure, type Result } from '../../core/result.ts';
import type { ArchiveContents } from '../archive/read-archive.ts';
import { createExtracted, joinBlocks } from '../create-extracted.ts';
import { isCompoundFile } from '../detect-format.ts';
import { extract } from '../extract.ts';
import type { ConvertOptions, Extracted } from '../types.ts';
import { findChild, getAttribute, getText, listDescendants, parseXmlRoot } from '../xml.ts';
import { editOpenDocumentPart } from './edit-open-document.ts';
import { editSlidePart, readSlideContext } from './edit-slide.ts';
import { editWordPart } from './edit-word.ts';
import { findUnreadableFormats, removeUnreadableCells } from './edit-worksheet.ts';
import { PartEditor } from './part-editor.ts';
import { DAMAGED, ENCRYPTED, PackageParts, readParts } from './read-parts.ts';
import { formatAnnotations, isVisibleSheet, listSheets, rewriteTables } from './workbook.ts';
import { writeHtml } from './write-html.ts';

const TOO_COMPLEX = createFailure(
  'too_large',
  'The document has too many cells or elements, or nests them too deeply.',
);
const FAILURES_BY_CODE: Record<string, Failure> = {
  encrypted: ENCRYPTED,
  resourceLimit: TOO_COMPLEX,
  unsupported: createFailure('unsupported_type', 'This kind of Office file is not supported.'),
};
/** The hidden text of these formats cannot be identified. */
const LEGACY_FORMAT = createFailure(
  'unsupported_type',
  'This is an Office 97-2003 file, of which only xls is supported.',
  'Look for a docx, pptx or PDF version.',
);

/** The document model takes four times the time of anydoc's own markdown, whose merged cells are not repeated. */
const MAX_MODELED_SPREADSHEET_BYTES = 1_000_000;

initSync({ module: zstdDecompressSync(readFileSync(resolvePackagePath('dist/anydoc.wasm.zst'))) });

/** Returns an uncompressed package of the edited parts, in which media files are empty. */
function buildEditedPackage({ entries, files }: ArchiveContents, parts: PackageParts): Uint8Array {
  const editedFiles = new Map(entries.map(({ path }) => [path, files.get(path) ?? new Uint8Array()]));
  const editParts = <Context>(
    rootNames: string[],
    editPart: (...input: [Element, PartEditor, Context]) => void,
    context: Context,
  ): void => {
    for (const path of parts.listPaths(...rootNames)) {
      const editor = new PartEditor(parts.readText(path));
      const root = parseXmlRoot(editor.xml);
      if (root) editPart(root, editor, context);
      editedFiles.set(path, Buffer.from(editor.applyEdits()));
    }
  };
  const styles = parts.parseFirst('styles', 'document-styles');
  editParts(['document', 'footnotes', 'endnotes'], editWordPart, styles);
  editParts(['sld', 'notes'], editSlidePart, readSlideContext(parts));
  editParts(['document-content'], editOpenDocumentPart, styles);
  const unreadableFormats = findUnreadableFormats(parts.parseFirst('styleSheet'));
  for (const path of unreadableFormats.size > 0 ? parts.listPaths('worksheet') : [])
    editedFiles.set(path, Buffer.from(removeUnreadableCells(parts.readText(path), unreadableFormats)));
  return zipSync(Object.fromEntries(editedFiles), { level: 0 });
}

const listOmissionNotices = (count: number, noun: string): Notice[] =>
  count > 0 ? [{ kind: 'info', message: `${count} hidden ${noun}${count === 1 ? ' is' : 's are'} not shown.` }] : [];

function convertPackage(
  input: Uint8Array,
  url: string | undefined,
): Result<{ markdown: string; hiddenSlideCount: number }> {
  // An encrypted file has no detectable format, and is reported as encrypted under any Office format.
  const format = formatFromBytes(input) ?? (isCompoundFile(input) ? 'docx' : undefined);
  if (format === 'doc' || format === 'ppt') return LEGACY_FORMAT;
  const isSpreadsheet = format === 'xlsx' || format === 'ods';
  if (isSpreadsheet && input.length > MAX_MODELED_SPREADSHEET_BYTES)
    return createSuccess({ markdown: rewriteTables(toMarkdownBytes(input, format)), hiddenSlideCount: 0 });
  const { html, hiddenSlideCount } = writeHtml(toDocument(input, format), isSpreadsheet);
  const { markdown } = extract(`<body>${html}`, { view: 'whole', ...(url && { url: url.replace(/#.*/s, '') }) });
  return createSuccess({ markdown, hiddenSlideCount });
}

/** Converts a Word, Excel, PowerPoint or OpenDocument file. */
export async function convertOffice(bytes: Uint8Array, { url }: ConvertOptions): Promise<Result<Extracted>> {
  const contents = isCompoundFile(bytes) ? undefined : await readParts(bytes);
  if (contents?.ok === false) return contents;
  const parts = new PackageParts(contents?.value.files ?? new Map());
  if (listDescendants(parts.parseFirst('manifest'), 'encryption-data').length > 0) return ENCRYPTED;
  let converted: ReturnType<typeof convertPackage>;
  try {
    converted = convertPackage(contents ? buildEditedPackage(contents.value, parts) : bytes, url);
  } catch (error) {
    if (error instanceof RangeError) return TOO_COMPLEX;
    return FAILURES_BY_CODE[(error as { code?: string }).code ?? ''] ?? DAMAGED;
  }
  if (!converted.ok) return converted;
  const { markdown, hiddenSlideCount } = converted.value;
  if (!markdown.trim()) return createFailure('no_text', 'The document has no text.');

  const sheets = listSheets(parts);
  const visibleSheets = sheets.filter(isVisibleSheet);
  // anydoc names the sheets only if there are several.
  const sheetHeading = visibleSheets.length === 1 && `## ${getAttribute(visibleSheets[0], 'name')}`;
  const metadata = parts.parseFirst('coreProperties') ?? findChild(parts.parseFirst('document-meta'), 'meta');
  return createExtracted(
    joinBlocks([sheetHeading, markdown.trim(), formatAnnotations(parts, visibleSheets, markdown)]),
    {
      title: getText(findChild(metadata, 'title')) || /^# (.+)/.exec(markdown)?.[1] || null,
      author: getText(findChild(metadata, 'creator')) || null,
      notices: [
        ...listOmissionNotices(hiddenSlideCount, 'slide'),
        ...listOmissionNotices(sheets.length - visibleSheets.length, 'sheet'),
      ],
    },
  );
}
