import { expect, test } from 'vitest';
import { selectFragment } from '../../../src/fetch/fragment.ts';

const PDF = '[PDF page 1, numbered i]\n\nFirst.\n\n[PDF page 10, numbered 8]\n\nTen.\n\n## Pests\n\nSlugs.';
const CHANGELOG = '## 11.0 (May)\n\nA.\n\n## [v1.10](https://a.test/) (April)\n\nB.\n\n## 1.1.0-rc.1\n\nC.';

test.each([
  [PDF, 'page=1', '[PDF page 1, numbered i]\n\nFirst.'],
  [PDF, 'page=2', null],
  [PDF, 'Pests', '[PDF page 10, numbered 8]\n\n## Pests\n\nSlugs.'],
  [CHANGELOG, '1.10', '## [v1.10](https://a.test/) (April)\n\nB.'],
  [CHANGELOG, 'v11.0', '## 11.0 (May)\n\nA.'],
  [CHANGELOG, '1.1.0', null],
])('fragment %# selects the expected text', (markdown, fragment, expected) =>
  expect(selectFragment(markdown, fragment)).toBe(expected),
);
