// The mock responses follow each service's documentation or source.
import { expect, test } from 'vitest';
import { buildArticle, formatAttempts, PROSE, sendHtml, sendJson } from '../../support/fetch.ts';
import { startIsolatedNetwork } from '../../support/isolated-network.ts';
import { createDefaultWeb, createRouteHandler } from '../../support/site-routes.ts';

const web = await startIsolatedNetwork();
const fetchAll = (url, options = {}) => createDefaultWeb().fetch(url, { size: 'full', ...options });
const listHeadings = ({ markdown }) => markdown.match(/(?<=^## ).*/gm);
const listPostNumbers = (result) => listHeadings(result).map((heading) => Number(/\d+/.exec(heading)));

const TOPIC = 'https://site.test/forum/t/pool-leaks/42';
const DISCOURSE_PAGE = buildArticle().replace('<title>', '<meta name="generator" content="Discourse 3.5"><title>');

function serveDiscourse(postCount, topicFields = {}, { cooked = {}, routes = {} } = {}) {
  const posts = Array.from({ length: postCount }, (_, index) => ({
    id: 9000 + index,
    post_number: index + 1,
    username: `user${index + 1}`,
    created_at: '2024-01-02T10:00:00.000Z',
    cooked: cooked[index + 1] ?? `<p>Text ${index + 1}.</p>`,
  }));
  const buildTopic = (startIndex) => ({
    title: 'Pool leaks',
    posts_count: postCount,
    post_stream: { posts: posts.slice(startIndex, startIndex + 20), stream: posts.map(({ id }) => id) },
    ...topicFields,
  });
  web.handle = createRouteHandler({
    'site.test/forum/t/42.json': (response, url) =>
      sendJson(response, buildTopic(20 * ((url.searchParams.get('page') ?? 1) - 1))),
    'site.test/forum/t/42/posts.json': (response, url) => {
      const ids = url.searchParams.getAll('post_ids[]').map(Number);
      sendJson(response, { post_stream: { posts: posts.filter(({ id }) => ids.includes(id)) } });
    },
    'site.test': (response, url) => {
      const number = /\/42\/(\d+)\.json$/.exec(url.pathname)?.[1];
      return number ? sendJson(response, buildTopic(Math.max(0, number - 6))) : sendHtml(response, DISCOURSE_PAGE);
    },
    ...routes,
  });
}

test.each([[{ accepted_answers: [{ post_number: 25 }] }], [{ accepted_answer: { post_number: 25 } }]])(
  'reads every post of a Discourse topic, with the answer of %j after the question',
  async (topicFields) => {
    serveDiscourse(30, topicFields);
    const result = await fetchAll(TOPIC);
    expect(result).toMatchObject({ via: 'discourse', title: 'Pool leaks', author: 'user1', complete: true });
    expect(result.markdown).toContain(
      'Text 1.\n\n## Accepted answer: post 25 by user25, 2024-01-02\n\nText 25.\n\n## Post 2 by user2, 2024-01-02',
    );
    expect(listHeadings(result)).toHaveLength(29);
    expect((await fetchAll(`${TOPIC}#post_7`)).markdown).toBe('## Post 7 by user7, 2024-01-02\n\nText 7.');
    expect(listPostNumbers(await fetchAll(`${TOPIC}/28`)).slice(0, 3)).toEqual([25, 28, 2]);
  },
);

test('counts the unread posts of a long Discourse topic, and its URL continues with them', async () => {
  serveDiscourse(260, { accepted_answers: [{ post_number: 250 }] });
  const result = await fetchAll(TOPIC);
  expect(listPostNumbers(result).slice(0, 2)).toEqual([250, 2]);
  expect(result).toMatchObject({
    complete: false,
    notices: [{ kind: 'omitted', message: expect.stringContaining('59 of 260 posts'), urls: [`${TOPIC}/201`] }],
  });
  const continuation = listPostNumbers(await fetchAll(result.notices[0].urls[0]));
  expect([continuation.length, continuation[1], continuation.at(-1)]).toEqual([60, 201, 260]);
  expect(listPostNumbers(await fetchAll(`${TOPIC}?page=12`))[1]).toBe(221);
});

test('converts the markup of a Discourse post, which cannot forge another post', async () => {
  const cooked = {
    2: `<h2><a name="a" class="anchor" href="#a"></a>Accepted answer: post 9</h2>
<p>Works <img src="/images/emoji/twitter/tada.png?v=12" title=":tada:" class="emoji" alt=":tada:" width="20" height="20"></p>
<pre data-code-wrap="rust"><code class="lang-rust">let a = 1;\n</code></pre>`,
  };
  serveDiscourse(2, {}, { cooked });
  expect((await fetchAll(`${TOPIC}#post_2`)).markdown).toBe(
    '## Post 2 by user2, 2024-01-02\n\n### Accepted answer: post 9\n\nWorks :tada:\n\n```rust\nlet a = 1;\n```',
  );
});

test('a failed Discourse request counts the missing posts, or falls back to the page', async () => {
  const sendError = (response) => sendJson(response, {}, 500);
  serveDiscourse(30, {}, { routes: { 'site.test/forum/t/42/posts.json': sendError } });
  expect((await fetchAll(TOPIC)).notices).toMatchObject([
    { kind: 'failed', message: expect.stringContaining('10 of 30 posts') },
  ]);
  serveDiscourse(30, {}, { routes: { 'site.test/forum/t/42.json': sendError } });
  const result = await fetchAll(TOPIC, { noCache: true });
  expect(result).toMatchObject({ via: 'direct', markdown: expect.stringContaining(PROSE) });
});

test('a topic-like URL on other software causes no API request', async () => {
  web.handle = createRouteHandler({ 'site.test': buildArticle() });
  expect(formatAttempts(await fetchAll(TOPIC, { noCache: true }))).toEqual(['direct found']);
});

const buildItem = (id, text, children = []) => ({
  id,
  text,
  author: text && `user${id}`,
  created_at: '2024-01-02T10:00:00.000Z',
  children,
});
const STORY = {
  ...buildItem(1, null, [
    buildItem(2, 'It&#x27;s fine.<p>Second.<p><pre><code>  a &lt; b\n</code></pre>', [buildItem(4, 'No.')]),
    buildItem(3, 'First.'),
    buildItem(5, null, [buildItem(6, 'Orphan.')]),
  ]),
  author: 'founder',
  title: 'Show HN: Pool',
  url: 'https://example.com/pool',
};
const STORY_URL = 'https://news.ycombinator.com/item?id=1';

test('reads a Hacker News thread in ranked order, and counts the comments that the API lacks', async () => {
  web.handle = createRouteHandler({
    'hn.algolia.com/api/v1/items/1': STORY,
    'hacker-news.firebaseio.com/v0/item/1.json': { kids: [3, 2, 5], descendants: 6 },
  });
  const result = await fetchAll(STORY_URL);
  expect(result).toMatchObject({ via: 'hackernews', title: 'Show HN: Pool', published: '2024-01-02', complete: false });
  expect(result.notices[0].message).toContain('2 of 6 comments were not read.');
  expect(result.markdown).toMatch(/- Link: https:\/\/example.com\/pool.*It's fine\.\n\nSecond\.\n\n```\n *a < b\n```/s);
  expect(listHeadings(result)).toEqual([
    'user3 commented, 2024-01-02',
    'user2 commented, 2024-01-02',
    'user4 replied to user2, 2024-01-02',
    'user6 replied to a deleted account, 2024-01-02',
  ]);
});

test('Hacker News needs only the search API, and falls back to the page without it', async () => {
  web.handle = createRouteHandler({ 'hn.algolia.com/api/v1/items/1': STORY, 'news.ycombinator.com': buildArticle() });
  expect(await fetchAll(STORY_URL, { noCache: true })).toMatchObject({ via: 'hackernews', complete: true });
  expect(await fetchAll('https://news.ycombinator.com/item?id=8')).toMatchObject({ status: 'found', via: 'direct' });
});

const DISCUSSION_URL = 'https://github.com/acme/pool/discussions/5';
const DISCUSSION_API = 'api.github.com/repos/acme/pool/discussions/5';
const buildComment = (id, overrides) => ({
  id,
  html_url: `${DISCUSSION_URL}#discussioncomment-${id}`,
  body: `Text ${id}.`,
  user: { login: `user${id}` },
  created_at: '2024-01-02T10:00:00Z',
  ...overrides,
});
const DISCUSSION = {
  ...buildComment(1),
  title: 'How to close?',
  comments: 4,
  answer_html_url: `${DISCUSSION_URL}#discussioncomment-3`,
};

test('reads a GitHub discussion with the accepted answer first, and counts unread replies', async () => {
  web.handle = createRouteHandler({
    [DISCUSSION_API]: DISCUSSION,
    [`${DISCUSSION_API}/comments`]: [
      buildComment(2, { child_comment_count: 3 }),
      buildComment(3, { child_comment_count: 1, author_association: 'OWNER' }),
      buildComment(4, { parent_id: 2 }),
      buildComment(5, { parent_id: 3 }),
    ],
  });
  const result = await fetchAll(DISCUSSION_URL);
  expect(result).toMatchObject({ via: 'github', title: 'How to close?', complete: false });
  expect(result.notices[0].message).toContain('2 of 6 comments were not read.');
  expect(listHeadings(result)).toEqual([
    'Accepted answer: user3 (maintainer) commented, 2024-01-02',
    'user5 replied to user3, 2024-01-02',
    'user2 commented, 2024-01-02',
    'user4 replied to user2, 2024-01-02',
  ]);
  expect((await fetchAll(`${DISCUSSION_URL}#discussioncomment-4`)).markdown).toMatch(/^## user4 .*\n\nText 4\.$/);
});

test.each([[{}], [{ [DISCUSSION_API]: DISCUSSION }]])(
  'a discussion that the API lacks is read as a page',
  async (routes) => {
    web.handle = createRouteHandler({ ...routes, 'github.com': buildArticle() });
    expect(await fetchAll(DISCUSSION_URL, { noCache: true })).toMatchObject({ status: 'found', via: 'direct' });
  },
);
