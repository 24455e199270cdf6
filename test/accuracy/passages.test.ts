import { expect, test } from 'vitest';
import { loadQuestions, readCorpusPages } from '../../eval/passages/data.ts';
import { computeRecall, isPublished } from '../../eval/passages/recall.ts';
import { computeLinkTargetFraction, computeMeanLength, formatDefaultReply } from '../../eval/passages/replies.ts';
import { extract } from '../../src/extract/extract.ts';
import { focus } from '../../src/passages/select-passages.ts';
import { parseBlocks } from '../../src/text/markdown-blocks.ts';
import { paginateMarkdown } from '../../src/text/pagination.ts';

/** Slightly below the measured values, because changes to `extract` affect the documentation sets. */
const MIN_RECALL = { all: 0.915, english: 0.85, wice: 0.98, xquad: 0.96, docs: 0.83, names: 0.95 };

const questions = loadQuestions();
const hasClosedFences = (markdown) => parseBlocks(`${markdown}\n\n# End`).at(-1).kind === 'heading';

test('answer recall within 2,000 characters reaches the minimum for every set', () => {
  const recall = computeRecall(questions, ({ text, question }) => {
    const output = focus(text, question, { maxChars: 2000 });
    expect(output.length).toBeLessThanOrEqual(2000);
    expect(hasClosedFences(output), question).toBe(true);
    return output;
  });
  for (const [row, floor] of Object.entries(MIN_RECALL)) expect(recall[row], row).toBeGreaterThanOrEqual(floor);
});

test('96% of the replies to a query without a size have the answer, in 4,000 characters on average', async () => {
  const replies = [];
  for (const question of questions.filter(isPublished))
    replies.push({
      ...question,
      reply: await formatDefaultReply(question.text, 'https://example.com/page', question.question),
    });
  const recall = computeRecall(replies, ({ reply }) => reply).all;
  const meanChars = computeMeanLength(replies.map(({ reply }) => reply));
  console.log({ recall, meanChars });
  expect(recall).toBeGreaterThanOrEqual(0.96);
  expect(meanChars).toBeLessThanOrEqual(4000);
});

test('link targets take at most 5% of the default replies for documentation pages', async () => {
  const replies = [];
  for (const { html, url, type } of readCorpusPages())
    if (type === 'documentation') replies.push(await formatDefaultReply(extract(html, { url }).markdown, url));
  const linkTargetFraction = computeLinkTargetFraction(replies);
  console.log({ pageCount: replies.length, linkTargetFraction });
  expect(linkTargetFraction).toBeLessThanOrEqual(0.05);
});

test('pagination of real documents is lossless and fills 80% of a page on average', () => {
  let [charCount, pageCount] = [0, 0];
  for (const text of new Set(questions.map(({ text }) => text))) {
    const pages = paginateMarkdown(text, { chars: 5000 });
    expect(pages.map(({ start, end }) => text.slice(start, end)).join('')).toBe(text);
    expect(pages.filter(({ markdown }) => markdown.length > 5000 || !hasClosedFences(markdown))).toEqual([]);
    charCount += pages.at(-1).start;
    pageCount += pages.length - 1;
  }
  expect(charCount / pageCount).toBeGreaterThan(4000);
});
