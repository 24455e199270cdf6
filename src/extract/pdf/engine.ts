// This module overrides globals, so it must be loaded only in a worker thread.
import { inflateSync } from 'node:zlib';
import { getDocument, type PDFDocumentLoadingTask } from 'unpdf/pdfjs';
import { resolvePackagePath } from '../../core/package-info.ts';
import { describeFont, type LoadedFont, type PdfFont, patchUnicodeMap } from './fonts.ts';

export interface PdfSession {
  task: PDFDocumentLoadingTask;
  /** Keyed by the name in a `setFont` operator. */
  fonts: Map<string, PdfFont>;
  /** PDF.js skips corrupt data and images, and reports them only as console warnings. */
  warnings: string[];
}

/** The subset of `DecompressionStream` that PDF.js uses. It avoids a thread pool round trip for every stream. */
class SyncDecompressionStream {
  #input: Uint8Array | undefined;
  readonly writable = { getWriter: () => this };
  readonly readable = { getReader: () => this };

  async write(input: Uint8Array): Promise<void> {
    this.#input = input;
  }

  async close(): Promise<void> {}

  async read(): Promise<{ done: boolean; value?: Uint8Array }> {
    const input = this.#input;
    this.#input = undefined;
    return input ? { done: false, value: new Uint8Array(inflateSync(input)) } : { done: true };
  }
}

/** Without the Font Loading API, PDF.js builds the outline of every glyph, which only rendering needs. */
class UnusedFontFace {
  async load(): Promise<void> {}
}

/** The API and the worker of PDF.js share this thread, so messages need no deep copy. It reuses only a chunk's arrays. */
function copyMessage(message?: { chunk?: Record<string, unknown> }): unknown {
  if (!message?.chunk) return message;
  const entries = Object.entries(message.chunk).map(([key, value]) => [key, Array.isArray(value) ? [...value] : value]);
  return { ...message, chunk: Object.fromEntries(entries) };
}

/** Not reentrant: the global hooks report to the most recently opened document. */
export function openPdf(data: Uint8Array): PdfSession {
  const fonts = new Map<string, PdfFont>();
  const warnings: string[] = [];
  console.warn = (message: string) => warnings.push(message);
  Object.assign(globalThis, {
    DecompressionStream: SyncDecompressionStream,
    FontFace: UnusedFontFace,
    structuredClone: copyMessage,
    onPdfFont(loaded: LoadedFont): void {
      if (fonts.has(loaded.loadedName)) return;
      patchUnicodeMap(loaded);
      fonts.set(loaded.loadedName, describeFont(loaded));
    },
  });
  const task = getDocument({
    data,
    cMapUrl: `${resolvePackagePath('dist/cmaps')}/`,
    cMapPacked: true,
    useSystemFonts: true,
    disableFontFace: false,
    ownerDocument: { fonts: new Set() } as never,
    useWorkerFetch: false,
    maxImageSize: 0,
  });
  return { task, fonts, warnings };
}
