import { expect, test } from 'vitest';
import { getDataPath } from '../../eval/data-directory.ts';
import { scoreSites } from '../../eval/sites/score-sites.ts';

const SITES_DIRECTORY = '/opt/lookglass-ci/documentation-sites';

// Flask has a Sphinx index and PostgreSQL has none. Each has 12 questions.
test('site search answers questions about two manuals within its request and reply limits', async () => {
  const rows = await scoreSites(getDataPath('corpora', 'sites'), SITES_DIRECTORY, ['flask', 'postgresql']);
  const computeMean = (subset, field) => subset.reduce((sum, row) => sum + row[field], 0) / subset.length;
  const laterRows = rows.filter((row) => !row.isFirst);
  expect(rows).toHaveLength(24);
  expect(rows.filter((row) => row.isAnswered).length).toBeGreaterThanOrEqual(21);
  expect(rows.filter((row) => row.isInTop3).length).toBeGreaterThanOrEqual(21);
  expect(Math.max(...rows.map((row) => row.requestCount))).toBeLessThanOrEqual(12);
  expect(computeMean(laterRows, 'requestCount')).toBeLessThanOrEqual(4);
  expect(computeMean(rows, 'replyChars')).toBeLessThanOrEqual(4000);
});
