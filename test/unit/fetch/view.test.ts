import { expect, test } from 'vitest';
import { renderView, resolveViewSize } from '../../../src/fetch/view.ts';
import { focus } from '../../../src/passages/select-passages.ts';
import { paginateMarkdown } from '../../../src/text/pagination.ts';

const buildSection = (index) =>
  `## Topic ${index}\n\n${`The pool hands connection number ${index} to a caller that waits in the queue. `.repeat(4)}`;
const ANSWER = 'The pool closes an idle connection after 30 seconds.';
const GUIDE = [...Array.from({ length: 60 }, (_, index) => buildSection(index)), ANSWER].join('\n\n');
const renderQuery = async (query, size, configuredSize = 'm') =>
  (await renderView(GUIDE, { query, ...resolveViewSize(size, configuredSize) }, '')).value;

test('without a size, the length of a query result follows the confidence of the ranker', async () => {
  const confident = await renderQuery('how many seconds until the pool closes an idle connection');
  expect(confident.markdown).toContain(ANSWER);
  expect(confident.markdown.length).toBeLessThanOrEqual(1200);
  expect((await renderQuery('caller queue')).markdown.length).toBeGreaterThan(5000);
});

test('a size in the request or a larger setting gives the passages that hasMore announces', async () => {
  const query = 'pool closes connection';
  const stopped = await renderQuery(query);
  expect(stopped.passages.hasMore).toBe(true);
  for (const filled of [await renderQuery(query, 'm'), await renderQuery(query, undefined, 'l')]) {
    expect(filled.markdown.length).toBeGreaterThan(stopped.markdown.length);
    expect(filled.passages.hasMore).toBeUndefined();
  }
});

test('no passage, match or page has part of a link', async () => {
  const LINK = /\[Step \d+\. Open the pool, then wait\]\(https:\/\/example\.com\/step\/\d+\)/g;
  const links = Array.from(
    { length: 80 },
    (_, index) => `[Step ${index}. Open the pool, then wait](https://example.com/step/${index})`,
  );
  for (const markdown of [links.join(' '), `| A |\n| - |\n| ${links.join(' ')} |`]) {
    const outputs = [(await renderView(markdown, { find: 'Step 41', size: 'm' }, '')).value.markdown];
    for (let chars = 200; chars < 1500; chars += 37)
      outputs.push(
        focus(markdown, 'step 41', { maxChars: chars }),
        ...paginateMarkdown(markdown, { chars }).map((page) => page.markdown),
      );
    for (const output of outputs) expect(output.replace(LINK, '')).not.toMatch(/Step|pool|wait|example/);
  }
});
