import type { Notice } from '../core/notice.ts';
import type { Result } from '../core/result.ts';
import type { Span } from '../text/sentences.ts';

export interface ExtractOptions {
  /** The document's URL. Links are resolved against it, and its `#fragment` selects a section. */
  url?: string;
  /** `main` removes boilerplate. `whole` keeps all visible content. */
  view?: 'main' | 'whole' | undefined;
}

export interface ImageContent {
  mediaType: string;
  width: number;
  height: number;
  /** Base64. Present only if a model can receive the image. */
  data?: string | undefined;
}

export interface Extracted {
  markdown: string;
  title: string | null;
  author: string | null;
  published: string | null;
  language: string | null;
  /** The number of visible characters that were removed as boilerplate. */
  omittedChars: number;
  /** The fragment that selected a section, if any. */
  section: string | null;
  /** Content that the converter could not include. */
  notices?: Notice[] | undefined;
  /** The character range of `markdown` that each of a site's own fragments selects. */
  anchors?: Record<string, Span> | undefined;
  /** Set if the document is an image. */
  image?: ImageContent | undefined;
}

export interface ConvertOptions extends ExtractOptions {
  /** For markdown that a site reader built: the character range of each post. */
  anchors?: Record<string, Span> | undefined;
  contentType?: string | undefined;
  /** The path of a local file or an archive member, which replaces that of `url` as a hint for the format. */
  fileName?: string;
  /** For a format other than HTML: a JSON Pointer, an operation or an archive member, percent-encoded and without `#`. */
  fragment?: string;
}

/** Detects and converts a file inside another. */
export type ConvertMember = (body: Uint8Array, options: ConvertOptions) => Promise<Result<Extracted>>;

/** Servers mislabel documents, so these are only hints. */
export interface FormatHints {
  contentType: string | undefined;
  fileName: string;
}

export type SizeLimits = Record<'limits.body' | 'limits.pdf', number>;

/** The result of `detectDocument`. */
export interface DetectedDocument {
  /** The `name` of a row in the format registry (`pdf`, `html`), or `text` for text that is returned unaltered. */
  format: string;
  /** Decoded text for a text format, and raw bytes for a binary format. */
  body: string | Uint8Array;
  contentType?: string | undefined;
}

/** A row of the format registry. */
export interface DocumentFormat<Body> {
  name: string;
  matchesInput(body: Body, hints: FormatHints): boolean;
  /** Imports the converter, so that a format has no start-up cost until a document needs it. */
  loadConverter(): Promise<
    (
      body: Body,
      options: ConvertOptions,
      convertMember: ConvertMember,
    ) => Result<Extracted> | Promise<Result<Extracted>>
  >;
}

export interface BinaryFormat extends DocumentFormat<Uint8Array> {
  /** A response with one of these media types is downloaded up to the `sizeLimit` setting. */
  mediaTypes: RegExp;
  sizeLimit: keyof SizeLimits;
}
