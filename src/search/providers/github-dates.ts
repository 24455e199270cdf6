const DAY_MS = 86_400_000;
const DATE_FILTER =
  /^(?<operator>[<>]=?)?(?<first>\d{4}-\d\d-\d\d|\*)(?:T\S+?)?(?:\.\.(?<last>\d{4}-\d\d-\d\d|\*)(?:T\S+)?)?$/;

const addDays = (date: string, dayCount: number): string =>
  new Date(Date.parse(date) + dayCount * DAY_MS).toJSON()?.slice(0, 10) ?? date;

/**
 * Restricts the value of a GitHub date qualifier to the days from `startDate`. GitHub would combine two qualifiers
 * with OR. Returns an invalid value unchanged, for GitHub to reject.
 */
export function restrictDateFilter(filter: string, startDate: string): string {
  const { operator = '', first, last } = DATE_FILTER.exec(filter)?.groups ?? {};
  if (!first) return filter;
  const lowerBound = operator.startsWith('<') ? '*' : operator === '>' ? addDays(first, 1) : first;
  const upperBound = last ?? (operator.startsWith('>') ? '*' : operator === '<' ? addDays(first, -1) : first);
  if (lowerBound >= startDate) return filter;
  return upperBound === '*' ? `>=${startDate}` : `${startDate}..${upperBound}`;
}
