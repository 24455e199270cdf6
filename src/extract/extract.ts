import { defineEnum, defineFormattedString, isRecord, parseFields } from '../config/fields.ts';
import { UsageError } from '../core/result.ts';
import { BlockClassifier } from './html/main-content/block-classifier.ts';
import weights from './html/main-content/weights.json' with { type: 'json' };
import { extractWithClassifier } from './html/pipeline.ts';
import type { Extracted, ExtractOptions } from './types.ts';

const CLASSIFIER = new BlockClassifier(weights);
const OPTION_FIELDS = {
  url: defineFormattedString("The page's URL.", 'a string', (url) => url),
  view: defineEnum('The main content, or all visible content.', ['main', 'whole']),
};

/** Converts an HTML page to markdown. Pure and synchronous. Throws a `UsageError` for an invalid argument. */
export function extract(html: string, options: ExtractOptions = {}): Extracted {
  if (typeof html !== 'string') throw new UsageError('The html argument of extract must be a string.');
  if (!isRecord(options)) throw new UsageError('The options argument of extract must be an object.');
  return extractWithClassifier(CLASSIFIER, html, parseFields(OPTION_FIELDS, options));
}
