import { toSingleLine } from '../../text/truncate.ts';
import { truncateChars } from './plain-text.ts';
import type { IndexedSentence } from './sentence-index.ts';

const MAX_PASSAGE_CHARS = 700;
const MAX_DISTANCE = 60;
const SEPARATOR = ' … ';
const MAX_LABEL_CHARS = 120;

/** Returns the sentences of the unit of `sentence`. A definition or list item has all its blocks but long examples. */
function listUnitSentences({ unit, source, position }: IndexedSentence): IndexedSentence[] {
  const owner = unit.labels.findLast((label) => label.unit.kind === 'term' || label.unit.kind === 'item');
  const isPart = owner && unit.kind !== 'item' && unit.kind !== 'term';
  const first = isPart ? owner.position + 1 : (unit.sentences[0]?.position ?? 0);
  const last = isPart ? owner.scopeEnd : Math.max(...unit.sentences.map(({ scopeEnd }) => scopeEnd));
  return source.sentences
    .slice(Math.max(first, position - MAX_DISTANCE), Math.min(last, position + MAX_DISTANCE) + 1)
    .filter((other) => other.unit === unit || other.unit.kind !== 'code' || other.unit.sentences.length < 3);
}

/** Returns the heading path and the unit of `sentence`, as `Heading > Term: text`. A long unit is cut around it. */
function formatUnit(sentence: IndexedSentence, maxChars: number): string {
  const labels = sentence.unit.labels.map(({ text }) => truncateChars(text.replace(/[:：]$/, ''), MAX_LABEL_CHARS));
  while (labels.join(' > ').length > maxChars / 3 && labels.length > 1) labels.shift();
  const path = labels.length > 0 ? `${labels.join(' > ')}: ` : '';
  const sentences = listUnitSentences(sentence);
  const getDistance = ({ position }: IndexedSentence): number => Math.abs(position - sentence.position - 0.25);
  let charCount = path.length - 1;
  const nearest = sentences.toSorted((a, b) => getDistance(a) - getDistance(b));
  const kept = nearest.filter(({ text }, index) => {
    charCount += text.length + 1;
    return charCount <= maxChars || index === 0;
  });
  return truncateChars(path + sentences.flatMap((item) => (kept.includes(item) ? item.text : [])).join(' '), maxChars);
}

/** Returns the unit of the first sentence. If another sentence is outside it, the two units share the length limit. */
export function formatPassage([first, ...others]: IndexedSentence[], maxPassageChars = MAX_PASSAGE_CHARS): string {
  if (!first) return '';
  const unit = formatUnit(first, maxPassageChars);
  const getPrefix = ({ text }: IndexedSentence): string => toSingleLine(text.slice(0, 100)).replace(/[:：]$/, '');
  const second = others.find((sentence) => !unit.includes(getPrefix(sentence)));
  if (!second) return unit;
  const maxChars = maxPassageChars - SEPARATOR.length;
  const head = formatUnit(first, maxChars - formatUnit(second, Math.floor((maxPassageChars * 3) / 7)).length);
  return head + SEPARATOR + formatUnit(second, maxChars - head.length);
}
