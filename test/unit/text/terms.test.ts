import { expect, test } from 'vitest';
import { splitSentences } from '../../../src/text/sentences.ts';
import { findIdentifiers, splitIdentifier, tokenizeWords } from '../../../src/text/terms.ts';

test.each([
  ['It works.', 'Does it?', '"Yes!"', 'Good'],
  ['Dr. J. Smith saw v1.2 in Fig. 3, e.g. On Monday.', 'He left.'],
  ['Nimm z. B. Tern oder ggf. Ferry, u. U. Beide.', 'Das reicht.'],
  ['Call `a. B` first.[1]', 'iOS differs.'],
  ['1. Open it\nand wait.', '**Then** close it.'],
  ['Am 3. April kostete es 5 Mio. Euro.', 'Stand: 1. Mai.', 'It was 3.', 'April came.'],
  ['你好。', '再见！'],
])('splits the sentences that start with %s', (...sentences) => {
  const text = sentences.join(' ');
  expect(splitSentences(text).map(({ start, end }) => text.slice(start, end))).toEqual(sentences);
});

test.each([
  ['The Cafés were running', ['the', 'cafe', 'were', 'run']],
  ['cafe\u0301 ＡＰＩ Straße', ['cafe', 'api', 'strass']],
  ['连接池size是 𠮷野', ['连接', '接池', 'size', '是', '𠮷野']],
  ['a😀b', ['a', 'b']],
])('stems the words of %s', (text, stems) => {
  expect(tokenizeWords(text).map(({ stem }) => stem)).toEqual(stems);
});

test('tokens have their offsets, and stop words are marked', () => {
  expect(tokenizeWords('On the Pools', 3)).toEqual([
    { start: 3, end: 6, word: 'the', stem: 'the', isStopWord: true },
    { start: 7, end: 12, word: 'pools', stem: 'pool', isStopWord: false },
  ]);
});

test('identifiers are distinguished from words', () => {
  const text = 'Set idleTimeoutMs, e.g. well-known --no-cache or -n in fs.readFile() and MAX_SIZE for C++.';
  expect(findIdentifiers(text).map(({ name }) => name)).toEqual(
    'idleTimeoutMs --no-cache -n fs.readFile MAX_SIZE C++'.split(' '),
  );
  expect(['XMLHttpRequest', 'utf8', 'URLs'].map(splitIdentifier)).toEqual([
    ['XML', 'Http', 'Request'],
    ['utf', '8'],
    ['URLs'],
  ]);
});
