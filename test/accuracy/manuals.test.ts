import { expect, test } from 'vitest';
import { MANUALS } from '../../eval/pages/manual-selectors.ts';
import { ITEM_KINDS, sweepManual } from '../../eval/pages/manuals.ts';

/** Every eighth page keeps the check quick. `node eval/pages/manuals.ts` checks all of them. */
const PAGE_STRIDE = 8;

test.each(MANUALS)('$generator: the content of the $name manual survives', (manual) => {
  const counts = sweepManual(manual, PAGE_STRIDE);
  expect(counts.titles.total).toBeGreaterThan(0);
  for (const kind of ITEM_KINDS) {
    const { total, failures } = counts[kind];
    const maxFailureRate = kind === 'titles' || kind === 'boilerplate' ? 0.01 : 0.005;
    expect(failures.slice(Math.ceil(maxFailureRate * total)), kind).toEqual([]);
  }
});
