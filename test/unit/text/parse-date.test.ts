import { expect, test } from 'vitest';
import { parseDate } from '../../../src/text/parse-date.ts';

test.each([
  ['2026-02-13T23:59:00-08:00', '2026-02-13'],
  ['February 6, 2026 -', '2026-02-06'],
  ['2026-02-31', null],
  ['February 31, 2026', null],
  ['0001-01-01T00:00:00Z', null],
  ['Version 2, 2024', null],
  ['3 days ago', null],
  ['2026', null],
  [86_400, '1970-01-02'],
  [1e20, null],
  [null, null],
])('parses %j as %j', (date, expected) => expect(parseDate(date)).toBe(expected));
