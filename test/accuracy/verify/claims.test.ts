import { expect, test } from 'vitest';
import { readDocumentationClaims, readLabeledClaims } from '../../../eval/claims/data.ts';
import { scoreClaims, scoreGeneratedClaims } from '../../../eval/claims/score.ts';

test.each(['docs-dev', 'tuning', 'held-out'])('documentation claims: %s', async (setName) => {
  const score = scoreClaims(await readDocumentationClaims([setName]));
  expect(score.falseSupported).toBeLessThanOrEqual(8);
  expect(score.trueSupported).toBeGreaterThanOrEqual(35);
  expect(score.falseFailed).toBeGreaterThanOrEqual(38);
  expect(score.trueFailed).toBeLessThanOrEqual(3);
  expect(score.trueDefinite).toBeLessThanOrEqual(1);
  // The held-out claims have no labelled quotes.
  if (setName !== 'held-out') expect(score.passage).toBeGreaterThanOrEqual(90);
});

test('prose claims', () => {
  const score = scoreClaims(readLabeledClaims());
  expect(score.falseSupported).toBeLessThanOrEqual(13);
  expect(score.trueSupported).toBeGreaterThanOrEqual(50);
  expect(score.trueFailed).toBeLessThanOrEqual(3);
  expect(score.trueDefinite).toBeLessThanOrEqual(1);
});

test('claims generated from documentation pages', async () => {
  const { 'all true': trueClaims, 'all mutated': mutatedClaims } = await scoreGeneratedClaims();
  expect(Math.min(trueClaims.claimCount, mutatedClaims.claimCount)).toBeGreaterThan(1500);
  expect(trueClaims.failed).toBeLessThanOrEqual(1);
  expect(mutatedClaims.failed).toBeGreaterThanOrEqual(97.5);
  expect(mutatedClaims.supported).toBeLessThanOrEqual(1);
});
