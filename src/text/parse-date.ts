const MONTHS = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ');
const DATE_FORMATS = [
  /^(?<year>[12]\d{3})-(?<month>\d\d)-(?<day>\d\d)/,
  /^(\w+, )?(?<day>\d\d?) (?<month>[a-z]{3})[a-z]* (?<year>[12]\d{3})\b/i,
  /^(?<month>[a-z]{3})[a-z]* (?<day>\d\d?), (?<year>[12]\d{3})\b/i,
];

/**
 * Returns YYYY-MM-DD for Unix seconds, or for an ISO, HTTP or "February 6, 2026" date in its own time zone.
 * Anything else gives null, where `Date.parse` would return an arbitrary date.
 */
export function parseDate(value: string | number | null | undefined): string | null {
  const text = typeof value === 'number' ? new Date(value * 1000).toJSON() : value;
  const {
    year,
    month = '',
    day,
  } = DATE_FORMATS.map((format) => text?.trim().match(format)?.groups).find(Boolean) ?? {};
  const monthIndex = /\d/.test(month) ? Number(month) - 1 : MONTHS.indexOf(month.toLowerCase());
  const date = new Date(Date.UTC(Number(year), monthIndex, Number(day)));
  return date.getUTCMonth() === monthIndex ? date.toISOString().slice(0, 10) : null;
}
