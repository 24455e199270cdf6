import { foldText } from '../../text/terms.ts';

/** One line per month, in English, German, French, Spanish, Portuguese, Italian, Dutch and Russian. */
const MONTH_NAMES = `january jan januar janner janvier enero janeiro gennaio januari январь января январе
february feb februar fevrier febrero fevereiro febbraio februari февраль февраля феврале
march mar marz mars marzo marco maart март марта марте
april apr avril abril aprile апрель апреля апреле
may mai mayo maio maggio mei маи мая мае
june jun juni juin junio junho giugno июнь июня июне
july jul juli juillet julio julho luglio июль июля июле
august aug aout agosto augustus август августа августе
september sept sep septembre septiembre setembro settembre сентябрь сентября сентябре
october oct oktober okt octobre octubre outubro ottobre октябрь октября октябре
november nov novembre noviembre novembro ноябрь ноября ноябре
december dec dezember dez decembre diciembre dezembro dicembre декабрь декабря декабре`;
/** When capitalized, these are more often the name of a person or location. */
const PROPER_NOUN = /^(?:Mars|Marco|Mayo|Mei|Julio|Janeiro|Augustus|Avril|Марта)$/;

const MONTHS_BY_NAME = new Map(
  MONTH_NAMES.split('\n').flatMap((line, index) => line.split(' ').map((name) => [name, index + 1])),
);

/** Returns the month number from 1 to 12, or 0 if `word` is not a month name. */
export function parseMonthName(word: string): number {
  return PROPER_NOUN.test(word) ? 0 : (MONTHS_BY_NAME.get(foldText(word)) ?? 0);
}
