import type { PDFDocumentProxy } from 'unpdf/pdfjs';
import { createFailure, createSuccess, type Failure, type Result } from '../../core/result.ts';
import type { Extracted } from '../types.ts';
import { openPdf, type PdfSession } from './engine.ts';
import { REPLACEMENT_CHARACTER } from './fonts.ts';
import { addLinkTargets } from './links.ts';
import { renderPdfPages } from './markdown.ts';
import { readBookmarks, readPdfMetadata } from './metadata.ts';
import { type PdfPageContent, readPdfPage } from './read-page.ts';

const NEXT_STEP = 'Look for another copy of the file, or for an HTML version.';
const DAMAGED_FILE = createFailure('bad_reply', 'The PDF is damaged or truncated, and cannot be parsed.', NEXT_STEP);
const DYNAMIC_FORM = createFailure(
  'no_text',
  'The PDF is a dynamic XFA form, which only a viewer such as Adobe Reader can lay out. Its pages hold only a placeholder.',
  'Look for a printable (flattened) or HTML version of the form.',
);
/** Adobe's placeholder page has about 700 characters, and a bilingual one twice as many. */
const MAX_PLACEHOLDER_CHARS = 2500;
const UNREADABLE_PAGE: PdfPageContent = {
  runs: [],
  graphics: { rules: [], figures: [] },
  formFields: [],
  isDamaged: true,
  isImage: false,
};

/** The reasons why text may be missing from a page, as they are written in its marker. */
const DEFECT_DESCRIPTIONS = {
  damaged: 'damaged, so text may be missing',
  image: 'a scan or image, whose content could not be read',
  undecodable: `text in a font that cannot be decoded is shown as ${REPLACEMENT_CHARACTER}`,
};

interface PdfPage {
  text: string;
  defect?: keyof typeof DEFECT_DESCRIPTIONS;
}

/** @param isScan Every page of the document is an image, so any text on this page is a stamp. */
function buildPage(
  markdown: string,
  { runs, formFields, isDamaged, isImage }: PdfPageContent,
  isScan: boolean,
): PdfPage {
  const text = [markdown, formFields.map((field) => `- ${field}`).join('\n')]
    .filter(Boolean)
    .join('\n\n')
    .replace(/\ufffd(?:\s*\ufffd)+/g, REPLACEMENT_CHARACTER);
  if (isDamaged) return { text, defect: 'damaged' };
  const undecodableCount = runs.reduce((sum, run) => sum + run.text.split(REPLACEMENT_CHARACTER).length - 1, 0);
  // Formulas often have a few undecodable symbols, which are not reported.
  if (undecodableCount > text.length / 20) return { text, defect: 'undecodable' };
  return isImage && (isScan || !text) ? { text, defect: 'image' } : { text };
}

function createNoTextFailure(pages: PdfPage[]): Failure {
  const defects = new Set(pages.map((page) => page.defect));
  if (defects.has('damaged')) return DAMAGED_FILE;
  const subject = `The PDF (${pages.length} ${pages.length === 1 ? 'page' : 'pages'})`;
  if (defects.has('undecodable'))
    return createFailure('no_text', `${subject} has text only in fonts that cannot be decoded.`);
  const cause = defects.has('image') ? ': it is a scan or an image, and needs OCR' : '';
  return createFailure('no_text', `${subject} has no text${cause}.`);
}

/** These lines open the document, because `query` and `find` never return the marker of a page without text. */
function formatDefectNotices(pages: PdfPage[]): string[] {
  return Object.entries(DEFECT_DESCRIPTIONS).flatMap(([defect, description]) => {
    const pageNumbers = pages.flatMap((page, index) => (page.defect === defect ? [index + 1] : []));
    const list = pageNumbers.slice(0, 10).join(', ') + (pageNumbers.length > 10 ? ', …' : '');
    return pageNumbers.length ? [`[${pageNumbers.length} of ${pages.length} PDF pages (${list}): ${description}]`] : [];
  });
}

/** A static XFA form has its content in its pages too. A dynamic one has a single page that asks for another viewer. */
function isXfaPlaceholder(contents: PdfPageContent[], hasForm: boolean): boolean {
  if (contents.length > 1) return false;
  const text = contents[0]?.runs.map((run) => run.text).join(' ') ?? '';
  return text.length < MAX_PLACEHOLDER_CHARS && (!hasForm || /\b(Adobe|Acrobat)\b/.test(text));
}

async function convertPages(pdf: PDFDocumentProxy, session: PdfSession): Promise<Result<Extracted>> {
  const { hasForm, hasXfa, ...metadata } = await readPdfMetadata(pdf);
  const layers = await pdf.getOptionalContentConfig().catch(() => undefined);
  const properties = { hasForm, isLayerVisible: (layer: unknown) => layers?.isVisible(layer) !== false };
  const contents: PdfPageContent[] = [];
  for (let pageNumber = 1; pageNumber <= pdf.numPages; pageNumber++) {
    const content = pdf.getPage(pageNumber).then((page) => readPdfPage(page, session, properties));
    contents.push(await content.catch(() => UNREADABLE_PAGE));
  }
  if (hasXfa && isXfaPlaceholder(contents, hasForm)) return DYNAMIC_FORM;
  await addLinkTargets(pdf, contents);
  const rendered = renderPdfPages(contents, await readBookmarks(pdf));
  const isScan = contents.every(({ isImage }) => isImage);
  const pages = contents.map((content, index) => buildPage(rendered.pages[index] ?? '', content, isScan));
  // Header removal leaves a repeated stamp on the first page of a scan. That does not count as text.
  const contentPages = isScan && contents[1]?.runs.length ? pages.slice(1) : pages;
  if (!contentPages.some(({ text }) => /[\p{L}\p{N}]/u.test(text))) return createNoTextFailure(pages);

  const labels = await pdf.getPageLabels().catch(() => null);
  const markedPages = pages.map(({ text, defect }, index) => {
    const label = labels?.[index]?.match(/^[\w.-]{1,12}$/)?.[0];
    const labelSuffix = label && label !== `${index + 1}` ? `, numbered ${label}` : '';
    const defectSuffix = defect ? `: ${DEFECT_DESCRIPTIONS[defect]}` : '';
    return `[PDF page ${index + 1}${labelSuffix}${defectSuffix}]${text && `\n\n${text}`}`;
  });
  const markdown = [...formatDefectNotices(pages), ...markedPages].join('\n\n');
  return createSuccess({
    markdown,
    ...metadata,
    title: metadata.title ?? rendered.title,
    omittedChars: 0,
    section: null,
  });
}

/** Converts a PDF to markdown with page markers. Must run in a worker thread, one document at a time (see `openPdf`). */
export async function convertPdf(data: Uint8Array): Promise<Result<Extracted>> {
  const session = openPdf(data);
  try {
    const pdf = await session.task.promise.catch((error: Error) => error);
    if (!(pdf instanceof Error)) return await convertPages(pdf, session);
    if (pdf.name !== 'PasswordException') return DAMAGED_FILE;
    return createFailure('auth', 'The PDF is encrypted and needs a password.', NEXT_STEP);
  } finally {
    await session.task.destroy();
  }
}
