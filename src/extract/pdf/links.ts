import { AnnotationType, type PDFDocumentProxy } from 'unpdf/pdfjs';
import { hasOverlap, type Matrix, rotateBox, transformRectangle } from './geometry.ts';
import { splitRun, type TextRun } from './lines.ts';

interface LinkAnnotation {
  pageIndex: number;
  rect: number[];
  /** PDF.js sets it only for a valid absolute URL. */
  url?: string;
}

const MAX_LINKS_PER_PAGE = 500;
const MAX_URL_CHARS = 2000;

/** Marks the words of `runs` whose middle lies in the rectangle of `link`. */
function applyLink(runs: TextRun[], { rect, url }: LinkAnnotation, matrix: Matrix): TextRun[] {
  const pageBox = transformRectangle(rect, matrix);
  return runs.flatMap((run) => {
    const box = rotateBox(pageBox, run.rotation);
    const centerY = run.y - 0.3 * run.fontSize;
    if (!hasOverlap(box, { x: run.x, right: run.right, top: centerY, bottom: centerY })) return run;
    return splitRun(run, () => true).map((word) => {
      const centerX = (word.x + word.right) / 2;
      return centerX > box.x && centerX < box.right ? { ...word, url } : word;
    });
  });
}

/** Sets `url` on the text of each web link. Call this after reading the pages, whose parsed annotations it reuses. */
export async function addLinkTargets(pdf: PDFDocumentProxy, pages: { runs: TextRun[] }[]): Promise<void> {
  // `getAnnotations` would extract the text of each page again.
  const annotations = await pdf.getAnnotationsByType(new Set([AnnotationType.LINK]), new Set()).catch(() => null);
  const links = ((annotations ?? []) as LinkAnnotation[]).filter(
    ({ url = '' }) => /^https?:/.test(url) && url.length <= MAX_URL_CHARS,
  );
  for (const [pageIndex, pageLinks] of Map.groupBy(links, (link) => link.pageIndex)) {
    const page = pages[pageIndex];
    if (!page?.runs.length) continue;
    const matrix = (await pdf.getPage(pageIndex + 1)).getViewport({ scale: 1 }).transform as unknown as Matrix;
    for (const link of pageLinks.slice(0, MAX_LINKS_PER_PAGE)) page.runs = applyLink(page.runs, link, matrix);
  }
}
