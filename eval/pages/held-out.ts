import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { BlockClassifier } from '../../src/extract/html/main-content/block-classifier.ts';
import { extractWithClassifier } from '../../src/extract/html/pipeline.ts';
import { computeFold, FOLD_COUNT, type LabeledPage, WORK_DIRECTORY } from './corpus.ts';

const FOLD_CLASSIFIERS = Array.from(
  { length: FOLD_COUNT },
  (_, fold) => new BlockClassifier(JSON.parse(readFileSync(join(WORK_DIRECTORY, `model-${fold}.json`), 'utf8'))),
);

/** Extracts markdown with the classifier that was trained without the page's site. Requires a run of train.ts. */
export const extractHeldOut = ({ html, url }: LabeledPage): string =>
  extractWithClassifier(FOLD_CLASSIFIERS[computeFold(url)] as BlockClassifier, html, { url }).markdown;
