import { expect, test } from 'vitest';
import { getDataPath, importScorer } from '../../eval/data-directory.ts';
import { CallContext } from '../../src/core/call-context.ts';
import { createDocumentWorkerPool } from '../../src/core/worker-pool.ts';
import { convertDocument } from '../../src/extract/convert-document.ts';

/** Slightly below the scores in docs/pdf.md. The rules were tuned on these pages, so the minimums only detect regressions. */
const MIN_SCORES = { overall: 0.925, order: 0.948, table: 0.94, heading: 0.875 };
const MAX_SPURIOUS_TABLES = 2;

test('scores on DP-Bench meet their minimums', async () => {
  const { readDocuments, scorePdfs } = await importScorer('score-pdfs.mjs');
  const workers = createDocumentWorkerPool();
  const convertPdf = async (body) => {
    const result = await CallContext.run(50_000, {}, (call) =>
      convertDocument({ format: 'pdf', body }, {}, workers, call),
    );
    return result.ok ? result.value.markdown : '';
  };
  const { summary } = await scorePdfs(readDocuments(getDataPath('corpora/pdfs')), convertPdf, 1);
  for (const [name, minScore] of Object.entries(MIN_SCORES))
    expect(summary[name], name).toBeGreaterThanOrEqual(minScore);
  expect(summary.spuriousTableCount).toBeLessThanOrEqual(MAX_SPURIOUS_TABLES);
}, 120_000);
