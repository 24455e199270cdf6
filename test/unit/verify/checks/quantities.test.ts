import { expect, test } from 'vitest';
import { checkClaim } from '../../../../src/index.ts';

const getVerdict = (claimed, found) =>
  checkClaim(`The measured value is ${claimed} for each sample.`, `The measured value is ${found} for each sample.`)
    .verdict;

test.each([
  ['30 mg', '30 µg'],
  ['30 mg', '30 mcg'],
  ['30 km', '30 µg'],
  ['5 mm', '5 µm'],
  ['20 A', '20 mA'],
  ['12 kW', '12 kWh'],
  ['3 MW', '3 mW'],
  ['230 kV', '230 V'],
  ['90 mmol/L', '90 mg/dL'],
  ['90 mg/L', '90 mg/dL'],
  ['100 MB', '100 Mb'],
  ['100 Mbps', '100 MBps'],
  ['2^32', '2<sup>16</sup>'],
  ['2^32', '2^16'],
  ['10⁶', '10⁹'],
  ['¾', '½'],
  ['$50', '~~$50~~ $35'],
  ['$50', '<del>$50</del> $35'],
  ['<= 3.9', '>= 3.9'],
  ['`<=3.9`', '`>=3.9`'],
  ['≤ 3.9', '>= 3.9'],
  ['at most 8', '≥ 8'],
])('%j is a mismatch with %j', (claimed, found) => {
  expect(getVerdict(claimed, found)).toBe('mismatch');
});

test.each([
  ['30 mcg', '30 µg'],
  ['0.03 mg', '30 micrograms'],
  ['100 MB', '100 megabytes'],
  ['65,536', '2<sup>16</sup>'],
  ['2¹⁶', '2^16'],
  ['0.5', '½'],
  ['$35', '~~$50~~ $35'],
  ['50 cents', '$0.50'],
  ['≥ 3.9', '>= 3.9'],
])('%j is supported by %j', (claimed, found) => {
  expect(getVerdict(claimed, found)).toBe('supported');
});

test.each([
  ['3000 rpm', '3000 psi'],
  ['> 3.9', '>= 3.9'],
])('%j is not confirmed by %j', (claimed, found) => {
  expect(getVerdict(claimed, found)).toBe('unconfirmed');
});

test.each([
  ['The Bogotá-based firm makes valves.', 'The firm is based in Bogotá and makes valves.'],
  ['The Nestlé-owned brand sells water.', 'The brand is owned by Nestlé and sells water.'],
  ['The Москва-based firm makes valves.', 'The firm is based in Москва and makes valves.'],
])('the hyphen in %j does not start a flag', (claim, evidence) => {
  expect(checkClaim(claim, evidence).verdict).toBe('supported');
});

test("a heading's section number does not contradict a value that the paragraph states", () => {
  const source =
    '## 4.3.2 Tuning\n\nFor the first run, the recall is 58.83. With more data for the tuned model, the score on the benchmark improves to 60.27.';
  expect(checkClaim('The tuned model scores 60.27 on the benchmark, up from 58.83.', source).verdict).not.toBe(
    'mismatch',
  );
});
