import { expect, test } from 'vitest';
import { extract } from '../../../../../src/extract/extract.ts';
import { CLOSING, OPENING, repeatMarkup, wrapInLayout } from '../page-templates.ts';

const TOPICS = ['queues', 'workers', 'retries', 'timeouts', 'priorities', 'limits', 'metrics', 'locks', 'leases'];
const renderReply = (i) =>
  `Reply ${i}: I had trouble with ${TOPICS[i % 9]} too, and it went away once I raised the number of ${TOPICS[(i + 4) % 9]} to ${i + 2}. Did you look at the log before you restarted it?`;
const extractForumPage = (content, url = 'https://site.test/forum/threads/12') =>
  extract(wrapInLayout('landmarks', content), { url }).markdown;

const renderPost = (i, body) =>
  `<div class="post"><div class="author">member${i}</div><div><time>May ${i + 1}, 2024</time></div>
   <h3>${i ? 'Re: ' : ''}Scheduling Tern</h3><div class="post-body">${body}</div></div>`;
const extractThread = (...extraBodies) =>
  extractForumPage(
    `<h1>Scheduling</h1>${renderPost(0, `<p>${OPENING}</p>`)}${repeatMarkup(14, (i) => renderPost(i + 1, `<p>${renderReply(i)}</p>`))}${repeatMarkup(extraBodies.length, (i) => renderPost(i + 15, extraBodies[i]))}`,
  );

test('keeps the author and date of each post, and drops the repeated subject', () => {
  const markdown = extractThread();
  expect(markdown.match(/^## @member\d+, May \d+, 2024$/gm)).toHaveLength(15);
  expect(markdown.match(/Reply \d+/g)).toHaveLength(14);
  expect(markdown).not.toContain('Re: ');
});

test('keeps an excerpt of an earlier post and a quotation of another source, and drops a long quotation', () => {
  const excerpt = 'moves jobs between them when one falls behind';
  const markdown = extractThread(
    `<blockquote>${excerpt}</blockquote><p>${renderReply(20)}</p>`,
    `<blockquote>${CLOSING}</blockquote><p>${renderReply(21)}</p>`,
    `<blockquote>${OPENING.slice(14)}</blockquote><p>${renderReply(22)}</p>`,
  );
  expect(markdown).toContain(`> ${excerpt}`);
  expect(markdown.split(excerpt)).toHaveLength(3);
  expect(markdown).toContain(`> ${CLOSING}`);
});

test('keeps identical short replies from different users', () => {
  const same = '<p>I have the same problem here.</p>';
  expect(extractThread(same, same, same).match(/same problem/g)).toHaveLength(3);
});

test.each([
  ['plain', (text) => `<p>${text}</p>`],
  ['editable', (text) => `<form><p>${text}</p></form>`],
])('keeps many %s comments under a short opening text', (_name, wrapText) => {
  const comments = repeatMarkup(
    20,
    (i) => `<div class="comment"><a href="/u${i}">user${i}</a>${wrapText(renderReply(i))}</div>`,
  );
  const markdown = extractForumPage(
    `<h1>Scheduling</h1><p>${OPENING}</p><div>${comments}</div>`,
    'https://site.test/s/a1',
  );
  expect(markdown.match(/Reply \d+/g)).toHaveLength(20);
});

test('does not treat a text avatar as the author name', () => {
  const posts = repeatMarkup(
    9,
    (i) =>
      `<div class="post"><div class="author"><div>M</div><div>member${i}</div></div><div class="post-body"><p>${renderReply(i)}</p></div></div>`,
  );
  expect(extractForumPage(`<h1>Scheduling</h1>${posts}`).match(/member\d/g)).toHaveLength(9);
});

test.each(['/u/', '/members/', '/member.php?u=', '/@'])(
  'detects the author from a link to %s when classes are generated',
  (path) => {
    const posts = repeatMarkup(
      14,
      (i) =>
        `<div class="css-1x"><div><a href="${path}m${i}">member${i}</a></div><div><p>${renderReply(i)}</p></div></div>`,
    );
    expect(extractForumPage(`<h1>Scheduling</h1>${posts}`).match(/^## @member\d+$/gm)).toHaveLength(14);
  },
);

test('does not format a blockquote post body as a quotation', () => {
  const markdown = extractThread(`<blockquote class="messageText">${renderReply(20)}</blockquote>`);
  expect(markdown).toContain(`\n\n${renderReply(20)}`);
});

test('keeps the whole post body, even if it is only a link', () => {
  const markdown = extractThread(
    `<p>${renderReply(20)}</p><ul><li><a href="https://other.test/guide">A guide</a></ul>`,
    '<p><a href="https://other.test/fix">https://other.test/fix</a></p>',
  );
  expect(markdown).toContain('- [A guide](https://other.test/guide)');
  expect(markdown).toContain('member16, May 17, 2024\n\n<https://other.test/fix>');
});

test.each([
  (text) => `<blockquote><div>On May 1, member0 said:</div><div><p>${text}</p></div></blockquote>`,
  (text) => `<div class="box"><cite>On May 1, member0 said:</cite><blockquote><p>${text}</p></blockquote></div>`,
  (text) => `<div class="box"><div>On May 1, member0 said:</div><div>${text}</div></div>`,
])('keeps an attribution line only if its quotation is kept (%#)', (renderQuote) => {
  expect(extractThread(`${renderQuote(OPENING)}<p>${renderReply(20)}</p>`)).toContain(
    `May 16, 2024\n\n${renderReply(20)}`,
  );
  expect(extractThread(`${renderQuote(CLOSING)}<p>${renderReply(20)}</p>`)).toMatch(
    new RegExp(`member0 said:[\\s>]+${CLOSING}`),
  );
});

test('keeps a short reply above a dropped quotation', () => {
  expect(extractThread(`<p>Agreed, this is it</p><blockquote><p>${OPENING}</p></blockquote>`)).toContain(
    'Agreed, this is it',
  );
});

test('detects posts by their bodies when the containers have different classes', () => {
  const posts = repeatMarkup(
    14,
    (i) =>
      `<div class="${TOPICS[i % 9]} ${i < 9 ? 'old' : 'new'}"><div class="author"><div><a href="/u/m${i}"><span>M</span> <span>Offline</span></a></div>
       <div><a href="/u/m${i}">member${i}</a></div></div><div class="post-body"><p>${renderReply(i)}</p></div></div>`,
  );
  expect(extractForumPage(`<h1>Scheduling</h1>${posts}`).match(/## @member\d+\n\nReply/g)).toHaveLength(14);
});

test('outputs the author once when a post has a heading for each screen size', () => {
  const renderHeading = (i, rank) => `<h3 class="author"><a href="/u/m${i}">member${i}</a>${rank}</h3>`;
  const posts = repeatMarkup(
    9,
    (i) =>
      `<div class="post">${renderHeading(i, '')}${renderHeading(i, ' Veteran')}<div class="post-body"><p>${renderReply(i)}</p></div></div>`,
  );
  expect(extractForumPage(`<h1>Scheduling</h1>${posts}`).match(/member\d/g)).toHaveLength(9);
});
