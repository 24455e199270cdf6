import { parseMonthName } from './months.ts';
import { type MeasurementUnit, parseUnit } from './units.ts';

/** A number, version or date in normalized form. */
export interface NumericValue {
  kind: 'number' | 'version' | 'date';
  end: number;
  key: string;
  /** Other interpretations of the same text: `1.200` may be 1200, and `3/4/2020` is one of two dates. */
  alternativeKeys: string[];
  /** Values that it also states: a date states its month and year, and `1,5` may be a list. */
  impliedKeys: string[];
  value?: number;
  /** The magnitude of the last significant digit, which distinguishes rounding from a wrong value. */
  precision?: number;
  unit?: MeasurementUnit;
  /** The following noun, if it is counted and is not a unit, as in "500 characters". */
  countedNoun?: string;
}

const MONTH = '(?<name>[a-zà-ÿа-я]{3,10})(?![\\wà-ÿа-я])\\.?';
const DAY = '(?<day>[0-3]?\\d)(?:st|nd|rd|th|er|º)?';
const YEAR = '(?<year>[12]\\d{3})(?![\\d])';
const DATE_FORMATS = [
  `${YEAR}[-/](?<month>[01]?\\d)[-/](?<day>[0-3]?\\d)(?!\\d)(?:T(?=\\d))?`,
  `${YEAR} ?[年년] ?(?<month>[01]?\\d) ?[月월](?: ?(?<day>[0-3]?\\d) ?[日일])?`,
  `(?<either>[0-3]?\\d)(?<mark>[/.-])(?<or>[0-3]?\\d)\\k<mark>${YEAR}(?!\\.\\d)`,
  `${DAY}(?:\\.?\\s|-|\\s(?:of|de)\\s)${MONTH}(?:(?:,?\\s|-|\\sdel?\\s)${YEAR})?`,
  `${MONTH}\\s(?:the\\s)?${DAY}\\b(?![.,:]\\d{1,3}\\b)(?:\\s?,?\\s?${YEAR})?`,
  `${MONTH}(?:,|\\s(?:of|del?))?\\s${YEAR}`,
].map((format) => new RegExp(format, 'iy'));
const SMALL_NUMBER_WORDS =
  'zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen'.split(
    ' ',
  );
const TENS_WORDS = 'twenty thirty forty fifty sixty seventy eighty ninety'.split(' ');
const ORDINAL_WORDS =
  'zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth'.split(
    ' ',
  );
const SCALE_FACTORS: Record<string, number> = {
  ...{ dozen: 12, hundred: 100, thousand: 1e3, million: 1e6, billion: 1e9, trillion: 1e12, lakh: 1e5, crore: 1e7 },
  ...{ k: 1e3, m: 1e6, mn: 1e6, b: 1e9, bn: 1e9, 万: 1e4, 萬: 1e4, 億: 1e8, 亿: 1e8 },
};
/** Prefixes of scale words in other languages. */
const FOREIGN_SCALE_FACTORS: [RegExp, number][] = [
  [/^(?:milliard|miliard|miljard|mrd|mil millones|bilh|млрд|миллиард)/, 1e9],
  [/^(?:mill?i?[oó]n|milh|miljoen|mio|млн|миллион)/, 1e6],
  [/^тыс/, 1e3],
];

const VERSION =
  /v?(\d+(?:\.(?:\d+|x\b)){2,5}(?:-?(?:alpha|beta|rc|dev|pre|next|canary|[ab](?=\d))(?:\.?\d+)?\b)?|(?<=v)\d+(?:\.(?:\d+|x\b))?|\d+\.x\b)/iy;
const NUMBER =
  /(?:[1-9]\d{0,2}(?:(?:,\d\d){0,3}(?:[,_'’\u00a0\u202f\u2009]\d{3})+|(?: \d{3})+(?![-.]\d))(?!\d)(?:\.\d+)?|\d{1,3}(?:\.\d{3})+,\d+|\d+,\d\d?(?![\d,.]\d|\d)|\d+(?:\.\d+)?(?:e[-+]?\d{1,3}\b)?)/y;
const EXPRESSION = /(\d{1,3})((?:\^|\*\*)(?:[-−]?\d{1,3}|\([-−]?\d{1,3}\))|⁻?[⁰¹²³⁴-⁹]{1,3})|(\d{1,3})?([¼-¾⅐-⅞])/y;
const SCALE_SUFFIX =
  /[ \u00a0-]?(dozen|hundred|thousand|[mb]illion|trillion|lakh|crore|[mb]n|million(?:s|en)|milliard(?:s|en?)?|mil millones|mill(?:ón|ones)|[mb]ilh(?:ão|ões)|mili(?:on|ard)[eio]|milj(?:oen|ard)|(?:mio|mrd|млн|млрд|тыс)\.?|(?:милли(?:он|ард)|тысяч)[а-я]{0,2})(?![\wа-я])|(?:\s(?=k))?([kmb])\b|([万萬億亿])/iy;
const SHARED_SCALE = /(?: ?[-–] ?| to | and | or )[$€£]?[\d.,]{1,12} (thousand|[mb]illion|trillion)/y;
const UNIT_SUFFIX =
  /\+?[ \u00a0\u202f\n-]?(per cent|km\/h|° ?[CF]\b|[%％$€£¥₹¢℃℉]|[a-zµμΩíа-я]{1,12}(?![\w'’])|毫秒|ミリ秒|分钟|分間|小时|時間|日間|公里|公斤|美元|[秒分天米円])/iy;
const COUNTED_NOUN =
  /[ -]((?:char(?:acter)?|word|line|token)s?|times|retries|attempts|entries|(?:item|row|record|request|connection|file|digit|element|user|thread)s)\b/y;

function matchAtOffset(pattern: RegExp, text: string, offset: number): RegExpExecArray | null {
  pattern.lastIndex = offset;
  return pattern.exec(text);
}

export const isYear = (digits: string): boolean => /^(?:1[5-9]|20)\d\d$/.test(digits);

/** Returns the value of a cardinal or ordinal `word`, or -1. */
export function parseNumberWord(word: string): number {
  return TENS_WORDS.includes(word)
    ? TENS_WORDS.indexOf(word) * 10 + 20
    : Math.max(SMALL_NUMBER_WORDS.indexOf(word), ORDINAL_WORDS.indexOf(word));
}

/** Keys have the format `year/month/day`. Missing parts are empty. */
function parseDateValue(text: string, offset: number): NumericValue | undefined {
  for (const pattern of DATE_FORMATS) {
    const match = matchAtOffset(pattern, text, offset);
    if (!match?.groups) continue;
    const { year = '', month, name, day, either, or } = match.groups;
    if (name === 'may' && !year) continue;
    const monthDayPairs = either
      ? [
          [either, or],
          [or, either],
        ]
      : [[name ? parseMonthName(name) : month, day]];
    const validPairs = monthDayPairs
      .map(([monthNumber, dayNumber]) => [Number(monthNumber), Number(dayNumber ?? 0)] as const)
      .filter(([monthNumber, dayNumber]) => monthNumber >= 1 && monthNumber <= 12 && dayNumber <= 31);
    const [key, ...alternativeKeys] = validPairs.map(
      ([monthNumber, dayNumber]) => `${year}/${monthNumber}/${dayNumber || ''}`,
    );
    if (!key) continue;
    const impliedKeys = validPairs.flatMap(([monthNumber, dayNumber]) => [
      `${year}/${monthNumber}/`,
      `/${monthNumber}/${dayNumber || ''}`,
      `/${monthNumber}/`,
      String(dayNumber || year),
    ]);
    return {
      kind: 'date',
      end: offset + match[0].replace(/\.$/, '').length,
      key,
      alternativeKeys,
      impliedKeys: [...impliedKeys, year].filter(Boolean),
    };
  }
  return undefined;
}

function parseVersionValue(text: string, offset: number): NumericValue | undefined {
  const match = matchAtOffset(VERSION, text, offset);
  if (!match?.[1]) return undefined;
  const version = match[1].toLowerCase();
  const key = version.replace(/(\.x)+$/, '');
  const alternativeKeys = /^[1-9]\d{0,2}(\.\d{3})+$/.test(key) ? [key.replaceAll('.', '')] : [];
  const impliedKeys = [key.replace(/\.0$/, ''), key.replace(/(\.0)+$/, '')];
  return { kind: 'version', end: offset + match[0].length, key, alternativeKeys, impliedKeys };
}

const formatNumberKey = (value: number): string => String(Number(value.toPrecision(15)));

/** Extends `numeric` with the scale and unit that follow it in `text`. */
function parseSuffixes(
  text: string,
  numeric: NumericValue & { value: number; precision: number },
  currency?: MeasurementUnit,
): NumericValue {
  for (
    let scale = matchAtOffset(SCALE_SUFFIX, text, numeric.end);
    scale;
    scale = matchAtOffset(SCALE_SUFFIX, text, numeric.end)
  ) {
    // Without a currency, 5m means meters or minutes, and 64B means bytes.
    if (scale[2] && !currency && !/[kKM]/.test(scale[2])) break;
    const word = (scale[1] ?? scale[2] ?? scale[3] ?? '').toLowerCase();
    const factor = SCALE_FACTORS[word] ?? FOREIGN_SCALE_FACTORS.find(([start]) => start.test(word))?.[1] ?? 1;
    numeric.impliedKeys = [];
    numeric.value *= factor;
    numeric.precision *= factor;
    numeric.key = formatNumberKey(numeric.value);
    // 64K may mean 65,536.
    numeric.alternativeKeys = scale[2]
      ? [formatNumberKey((numeric.value / factor) * 1024 ** (Math.log10(factor) / 3))]
      : [];
    numeric.end += scale[0].length;
  }
  const unitMatch = matchAtOffset(UNIT_SUFFIX, text, numeric.end);
  const isDecade = unitMatch?.[0] === 's' && isYear(numeric.key) && numeric.key.endsWith('0');
  if (isDecade) return { ...numeric, end: numeric.end + 1, key: `${numeric.key}s`, value: undefined };
  const unit = unitMatch ? parseUnit(unitMatch[1]?.replace(' ', '') ?? '', true) : undefined;
  if (unitMatch && unit && (!currency || unit.dimension === 'money'))
    return { ...numeric, end: numeric.end + unitMatch[0].length, unit };
  return {
    ...numeric,
    unit: currency,
    countedNoun: currency ? undefined : matchAtOffset(COUNTED_NOUN, text, numeric.end)?.[1],
  };
}

function createNumber(value: number, end: number, precision = 1): NumericValue & { value: number; precision: number } {
  return { kind: 'number', end, key: formatNumberKey(value), alternativeKeys: [], impliedKeys: [], value, precision };
}

/** Parses a power or a fraction: 2^16, 2¹⁶, ½ or 1½. */
function parseExpression(text: string, offset: number): NumericValue | undefined {
  const [literal, base, exponent, whole = 0, fraction] = matchAtOffset(EXPRESSION, text, offset) ?? [];
  if (!literal) return undefined;
  const [numerator, denominator] = fraction?.normalize('NFKC').split('⁄') ?? [];
  const value = fraction
    ? Number(whole) + Number(numerator) / Number(denominator)
    : Number(base) **
      Number(
        exponent
          ?.normalize('NFKC')
          .replace(/[\^*()]/g, '')
          .replace('−', '-'),
      );
  return parseSuffixes(text, createNumber(value, offset + literal.length, Math.min(1, value / 100)));
}

function parseDigitNumber(text: string, offset: number): NumericValue | undefined {
  const literal = matchAtOffset(NUMBER, text, offset)?.[0];
  if (!literal) return undefined;
  const before = text.slice(Math.max(0, offset - 24), offset);
  const hasDecimalComma = /,\d\d?$|\.\d{3},/.test(literal);
  const normalized = hasDecimalComma
    ? literal.replaceAll('.', '').replace(',', '.')
    : literal.replace(/[^\d.e+-]/g, '');
  const digits = /(?:^|[^\w.])\.$/.test(before) && /^\d+$/.test(normalized) ? `0.${normalized}` : normalized;
  const value = Number(digits) * (/(?:^|[\s(=[:,])[-−]$/.test(before) ? -1 : 1);
  const decimalCount = /\.(\d+)/.exec(digits)?.[1]?.length;
  const precision =
    10 ** (decimalCount ? -decimalCount : value >= 1000 ? digits.length - digits.replace(/0{1,30}$/, '').length : 0);
  // More than 15 digits form an identifier, and would lose precision as a number.
  const key = digits.length > 15 ? digits : formatNumberKey(value);
  const alternativeKeys = /^[1-9]\d{0,2}\.\d{3}$/.test(literal) ? [literal.replace('.', '')] : [];
  const impliedKeys = /^\d+,\d\d?$| /.test(literal) ? literal.split(/[, ]/) : decimalCount && value > 0 ? [digits] : [];
  // In "5 to 10 million", the scale applies to both numbers.
  const sharedScale = SCALE_FACTORS[matchAtOffset(SHARED_SCALE, text, offset + literal.length)?.[1] ?? ''];
  if (sharedScale) alternativeKeys.push(formatNumberKey(value * sharedScale));
  const century = /\b([12]\d)\d\d[-–—/]$/.exec(before)?.[1];
  if (century && literal.length === 2) alternativeKeys.push(century + literal);
  const currency = parseUnit(/([$€£¥₹]|\b(?:USD|EUR|GBP)) ?$/.exec(before)?.[1] ?? '', true);
  const number = { ...createNumber(value, offset + literal.length, precision), key, alternativeKeys, impliedKeys };
  const numeric = parseSuffixes(text, number, currency);
  // In "Python 3.10", the trailing zero is significant.
  const isVersion =
    decimalCount &&
    !numeric.unit &&
    numeric.key === key &&
    /(?:[Vv]ersions?|[Rr]elease|\S [A-Z][\w.]*|^[A-Z]\w{3,}|[=>@^~]) ?$/.test(before);
  if (!isVersion || literal !== digits) return numeric;
  return { ...numeric, kind: 'version', key: digits.replace(/\.0+$/, ''), value: undefined };
}

function parseWordNumber(text: string, offset: number, word: string): NumericValue {
  let value = parseNumberWord(word);
  let end = offset + word.length;
  const onesMatch = value >= 20 ? matchAtOffset(/[- ]([a-z]+)/iy, text, end) : null;
  const onesValue = parseNumberWord(onesMatch?.[1]?.toLowerCase() ?? '');
  if (onesMatch && onesValue > 0 && onesValue < 10) [value, end] = [value + onesValue, end + onesMatch[0].length];
  const numeric = createNumber(value, end);
  return ORDINAL_WORDS.includes(word) ? numeric : parseSuffixes(text, numeric);
}

/** Parses the number, version or date that starts with `word` at `offset`, if there is one. */
export function parseNumericValue(text: string, offset: number, word: string): NumericValue | undefined {
  if (!/^v?\d/.test(word)) {
    if (parseNumberWord(word) >= 0) return parseWordNumber(text, offset, word);
    // English month names are capitalized, and "march" is a verb.
    const isStandaloneMonth =
      word.length > 3 && (/^[A-Z]/.test(text.charAt(offset)) || !/^(?:march|august|sept|mars|marco|mayo)$/.test(word));
    const key = `/${parseMonthName(word)}/`;
    const month: NumericValue = { kind: 'date', end: offset + word.length, key, alternativeKeys: [], impliedKeys: [] };
    return parseDateValue(text, offset) ?? (isStandaloneMonth ? month : undefined);
  }
  const numeric =
    parseExpression(text, offset) ??
    parseDateValue(text, offset) ??
    parseVersionValue(text, offset) ??
    parseDigitNumber(text, offset);
  if (!numeric) return undefined;
  numeric.end += matchAtOffset(/(?:st|nd|rd|th|x)\b/iy, text, numeric.end)?.[0].length ?? 0;
  // 3D, 0x1F and 2fa are identifiers.
  return numeric.kind !== 'date' && /\w/.test(text.charAt(numeric.end)) && /\w/.test(text.charAt(numeric.end - 1))
    ? undefined
    : numeric;
}
