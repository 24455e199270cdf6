import type { DomNode } from '../parse/dom.ts';

const LIST_STYLE_TYPE = /(lower|upper)-?(alpha|latin|roman)/;
const ROMAN_NUMERALS = Object.entries({ c: 100, xc: 90, l: 50, xl: 40, x: 10, ix: 9, v: 5, iv: 4, i: 1 });

function toRomanNumeral(number: number): string {
  const [numeral, value] = ROMAN_NUMERALS.find(([, value]) => value <= number) ?? [];
  return value ? numeral + toRomanNumeral(number - value) : '';
}

const toLetterLabel = (number: number): string =>
  number ? toLetterLabel(Math.floor((number - 1) / 26)) + String.fromCharCode(97 + ((number - 1) % 26)) : '';

/** Returns the `type` of an ordered list, which an inline style or a documentation generator's class overrides. */
function getListType(list: DomNode): string {
  const [, letterCase, system] = LIST_STYLE_TYPE.exec(`${list.getAttribute('style') ?? ''} ${list.className}`) ?? [];
  if (!system) return list.getAttribute('type') ?? '';
  const type = system === 'roman' ? 'i' : 'a';
  return letterCase === 'upper' ? type.toUpperCase() : type;
}

/** The formatter returns an item's letter or Roman numeral, or '' where a browser would show digits. */
export function createListLabelFormatter(list: DomNode): (number: number) => string {
  const type = getListType(list);
  const formatNumber = /^a$/i.test(type) ? toLetterLabel : /^i$/i.test(type) ? toRomanNumeral : undefined;
  return (number) => {
    if (!formatNumber || number < 1 || number > 399) return '';
    return `${type < 'a' ? formatNumber(number).toUpperCase() : formatNumber(number)}.`;
  };
}
