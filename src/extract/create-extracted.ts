import { createSuccess, type Result } from '../core/result.ts';
import type { Extracted } from './types.ts';

/** Joins the non-empty `blocks` with blank lines. */
export const joinBlocks = (blocks: (string | false | null | undefined)[]): string =>
  blocks.filter(Boolean).join('\n\n');

/** Builds the result of a converter whose format has no boilerplate. */
export const createExtracted = (markdown: string, fields: Partial<Extracted> = {}): Result<Extracted> =>
  createSuccess({
    markdown,
    title: null,
    author: null,
    published: null,
    language: null,
    omittedChars: 0,
    section: null,
    ...fields,
  });
