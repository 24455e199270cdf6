import { expect, test } from 'vitest';
import { getDataPath, importScorer } from '../../eval/data-directory.ts';
import { extract } from '../../src/extract/extract.ts';

/**
 * Slightly below the scores of the shipped weights. The weights were trained on these pages, so the minimums detect
 * regressions but do not measure accuracy. docs/extraction.md has the cross-validated scores.
 */
const MIN_SCORES = {
  wcxb: { f1: 0.908, documentation: 0.947, forum: 0.832, codeKept: 0.907 },
  multilingual: { snippetF1: 0.937 },
  news: { gramF1: 0.97 },
};

test.each(Object.entries(MIN_SCORES))('scores on %s meet their minimums', async (dataSet, minScores) => {
  const { score, summarize } = await importScorer('score-pages.mjs');
  const metrics = summarize(await score(extract, getDataPath('corpora/pages', dataSet)));
  expect(metrics.threw).toBe(0);
  for (const [name, minScore] of Object.entries(minScores))
    expect(metrics[name], name).toBeGreaterThanOrEqual(minScore);
});
