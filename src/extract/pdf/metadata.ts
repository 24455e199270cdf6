import type { PDFDocumentProxy } from 'unpdf/pdfjs';
import type { Extracted } from '../types.ts';
import type { Bookmark } from './headings.ts';

type PdfMetadata = Pick<Extracted, 'title' | 'author' | 'published' | 'language'> & {
  hasForm: boolean;
  hasXfa: boolean;
};
type Outline = Awaited<ReturnType<PDFDocumentProxy['getOutline']>>;

const MAX_BOOKMARKS = 20_000;
/** Default values that authoring tools write when the author sets none. */
const PLACEHOLDER =
  /^(untitled|unknown|user|admin(istrator)?|title|author|\(?anonymous\)?|(powerpoint )?presentation|document)( ?\d*)$|^\[[^\]]*\]$|^microsoft \w+ - |\.(docx?|dvi|tex|pdf|ps|indd|odt|rtf|pptx?|qxd)$/i;

function parseTextProperty(value: unknown): string | null {
  const text = (Array.isArray(value) ? value.join(', ') : typeof value === 'string' ? value : '')
    .slice(0, 500)
    .replace(/[\s\0]+/g, ' ')
    .trim();
  return text && !PLACEHOLDER.test(text) ? text : null;
}

/** Converts `D:20240131…` or `2024-01-31…` to YYYY-MM-DD. */
function parseDateProperty(value: unknown): string | null {
  const date = parseTextProperty(value)
    ?.match(/^(?:D:)?(\d{4})-?(\d\d)-?(\d\d)/)
    ?.slice(1)
    .join('-');
  // Reproducible builds write the Unix epoch.
  return date && date > '1970-01-02' && !Number.isNaN(Date.parse(date)) ? date : null;
}

export async function readPdfMetadata(pdf: PDFDocumentProxy): Promise<PdfMetadata> {
  const { info, metadata: xmp } = (await pdf.getMetadata().catch(() => undefined)) ?? {};
  const { Title, Author, CreationDate, Language, IsAcroFormPresent, IsXFAPresent } = (info ?? {}) as Record<
    string,
    unknown
  >;
  return {
    title: parseTextProperty(Title) ?? parseTextProperty(xmp?.get('dc:title')),
    author: parseTextProperty(Author) ?? parseTextProperty(xmp?.get('dc:creator')),
    published: parseDateProperty(CreationDate) ?? parseDateProperty(xmp?.get('xmp:createdate')),
    language: parseTextProperty(Language),
    hasForm: Boolean(IsAcroFormPresent),
    hasXfa: Boolean(IsXFAPresent),
  };
}

async function resolvePageIndex(pdf: PDFDocumentProxy, destination: Outline[number]['dest']): Promise<number> {
  const [target] = (typeof destination === 'string' ? await pdf.getDestination(destination) : destination) ?? [];
  return typeof target === 'number' ? target : (pdf.cachedPageNumber(target) ?? 0) - 1;
}

/** Call this after reading the pages: destinations are resolved through the page cache of PDF.js. */
export async function readBookmarks(pdf: PDFDocumentProxy): Promise<Bookmark[]> {
  const bookmarks: Bookmark[] = [];
  const addBookmarks = async (items: Outline | null, depth: number): Promise<void> => {
    for (const { title, dest, items: children } of items ?? []) {
      if (bookmarks.length >= MAX_BOOKMARKS) return;
      bookmarks.push({ title, depth, pageIndex: await resolvePageIndex(pdf, dest).catch(() => -1) });
      await addBookmarks(children, depth + 1);
    }
  };
  await addBookmarks(await pdf.getOutline().catch(() => null), 1);
  return bookmarks;
}
