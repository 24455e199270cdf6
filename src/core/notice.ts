/** A statement about a document that a model reads outside the untrusted boundary. */
export interface Notice {
  /**
   * `omitted`: content is missing, and the same request would omit it again.
   * `failed`: content is missing because of an error, so the page does not answer a later fetch from the cache.
   * `info`: nothing is missing.
   */
  kind: 'omitted' | 'failed' | 'info';
  /** Complete sentences that state what is missing and how to get it. Never contains text that a server chose. */
  message: string;
  /** The URLs that have the missing content. A server may choose them, so they are printed inside the boundary. */
  urls?: string[];
}

export const hasMissingContent = (notices: Notice[] = []): boolean => notices.some(({ kind }) => kind !== 'info');
