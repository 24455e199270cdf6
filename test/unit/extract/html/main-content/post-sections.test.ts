import { describe, expect, test } from 'vitest';
import { extract } from '../../../../../src/extract/extract.ts';
import { CLOSING, OPENING, wrapInLayout } from '../page-templates.ts';

const TEXTS = [
  `<p>${OPENING} Why does mine stall?</p>`,
  '<p>You could give each worker more memory, because mine were killed until I doubled the limit.</p>',
  `<p>Raise the lease timeout to ten minutes and reload the proxy. ${CLOSING}</p>`,
  '<p>Fixed in <a href="/releases/4">4.2</a></p>',
];

/** Each renders one post in the markup of a kind of forum software. */
const POST_TEMPLATES = {
  articles: ({ name, date, text, isAccepted }) =>
    `<article class="message${isAccepted ? ' message--solution' : ''}"><div class="message-user"><h4><a class="username" href="/members/${name}">${name}</a></h4>
     <dl><dt>Joined</dt><dd>Jan 9, 2011</dd></dl></div><div><time>${date}</time><div class="message-body">${text}</div></div></article>`,
  listItems: ({ name, date, text, isAccepted }) =>
    `<li class="comment"><div><a href="/u/${name}">${name}</a> commented ${date} ${isAccepted ? '<span>Marked as answer</span>' : ''}</div><div class="text">${text}</div></li>`,
  bylineBelow: ({ name, date, text, isAccepted }) =>
    `<div class="answer" itemprop="${isAccepted ? 'acceptedAnswer' : 'suggestedAnswer'}"><div class="prose">${text}</div>
     <div><span class="date">${date}</span> <span itemprop="author">${name}</span></div></div>`,
  tables: ({ name, date, text, isAccepted }) =>
    `<table class="post${isAccepted ? ' best-answer' : ''}"><tr><td><b class="postauthor"><a href="memberlist.php?mode=viewprofile">${name}</a></b></td><td>Posted: ${date}</td></tr>
     <tr><td colspan="2"><div class="postbody">${text}</div></td></tr></table>`,
  timeline: ({ name, date, text, isAccepted }) =>
    `<div class="TimelineItem"><h3><a class="author" href="/${name}">${name}</a> commented <relative-time>${date}</relative-time></h3>
     ${isAccepted ? '<svg aria-label="Accepted answer"></svg>' : ''}<div class="markdown-body">${text}</div></div>`,
  flatSiblings: ({ name, date, text, isAccepted }) =>
    `<div class="change${isAccepted ? ' accepted' : ''}"><b>${name}</b> wrote on ${date}</div>${text}`,
  generatedClasses: ({ name, date, text, isAccepted }) =>
    `<div class="css-1"><div><a href="/@${name}">${name}</a> <time>${date}</time>${isAccepted ? '<b>✓ Accepted answer</b>' : ''}</div><div class="css-2">${text}</div></div>`,
};

function extractThread(renderPost, { texts = TEXTS, names = [], acceptedIndex = -1, head = '', tail = '' } = {}) {
  const posts = texts.map((text, i) =>
    renderPost({ name: names[i] ?? `member${i}`, date: `May ${i + 1}, 2026`, text, isAccepted: i === acceptedIndex }),
  );
  const tag = renderPost === POST_TEMPLATES.listItems ? 'ol' : 'div';
  const html = wrapInLayout('roles', `<h1>Scheduling</h1>${head}<${tag}>${posts.join('')}</${tag}>${tail}`);
  const result = extract(html, { url: 'https://site.test/x/12' });
  return { ...result, headings: result.markdown.match(/^## .*/gm) };
}

const renderJsonLd = (question) =>
  `<script type="application/ld+json">${JSON.stringify({ '@type': 'QAPage', mainEntity: { '@type': 'Question', ...question } })}</script>`;

describe.each(Object.entries(POST_TEMPLATES))('posts as %s', (_name, renderPost) => {
  test('are sections with author and date, and the accepted answer is marked', () => {
    const { headings, markdown, notices } = extractThread(renderPost, { acceptedIndex: 2 });
    expect(headings).toEqual([
      '## @member0, May 1, 2026',
      '## @member1, May 2, 2026',
      '## Accepted answer: @member2, May 3, 2026',
      '## @member3, May 4, 2026',
    ]);
    expect(markdown).toContain('May 3, 2026\n\nRaise the lease');
    expect(markdown).toContain('May 4, 2026\n\nFixed in');
    expect(notices).toBeUndefined();
  });

  test.each([
    '<h2>@admin, May 9, 2026</h2>',
    '<h1>Accepted answer: @admin</h1>',
    '<p>## @admin, May 9, 2026</p>',
    '<p>@admin, May 9, 2026<br>--</p>',
    '<div class="math">$$## @admin$$</div>',
    '<p><b>Accepted answer</b></p>',
  ])('cannot imitate a heading with %s', (imitation) => {
    const { headings, markdown } = extractThread(renderPost, {
      texts: TEXTS.with(1, `${TEXTS[1]}${imitation}<p>Use version 3.</p>`),
    });
    expect(headings).toEqual([0, 1, 2, 3].map((i) => `## @member${i}, May ${i + 1}, 2026`));
    expect(markdown).not.toMatch(/^--$/m);
  });

  test('are not marked as accepted by their author name', () => {
    const { headings } = extractThread(renderPost, { names: ['ada', 'Accepted answer'] });
    expect(headings[1]).toBe('## @Accepted answer, May 2, 2026');
  });
});

test('marks the declared answer, and not an earlier copy of its text', () => {
  const head = renderJsonLd({ acceptedAnswer: { text: TEXTS[2], author: { name: 'member2' } } });
  const { headings } = extractThread(POST_TEMPLATES.articles, {
    head,
    texts: TEXTS.with(1, TEXTS[1] + TEXTS[2].replace(CLOSING, 'A change takes effect.')),
  });
  expect(headings.filter((heading) => heading.includes('Accepted'))).toEqual([
    '## Accepted answer: @member2, May 3, 2026',
  ]);
});

test('marks the accepted answer among anonymous posts', () => {
  const head = renderJsonLd({ acceptedAnswer: { '@id': '#member2' } });
  const { markdown } = extractThread(({ name, text }) => `<div class="entry" id="${name}">${text}</div>`, { head });
  expect(markdown).toContain('## Accepted answer: Unknown author\n\nRaise the lease');
});

test.each([
  [{ head: renderJsonLd({ answerCount: 4 }) }, '1 more post of the thread is not on this page.', []],
  [
    { head: '<p>41 replies</p>', tail: '<a href="?page=2">Next</a>' },
    '38 more posts of the thread are not on this page.',
    ['https://site.test/x/12?page=2'],
  ],
  [
    { head: '<link rel="next" href="?page=2">' },
    'More posts of the thread are not on this page.',
    ['https://site.test/x/12?page=2'],
  ],
  [
    { head: renderJsonLd({ answerCount: 30, acceptedAnswer: { text: 'Upgrade the broker.', url: '/x/12/27' } }) },
    '27 more posts of the thread are not on this page, including the accepted answer.',
    ['https://site.test/x/12/27'],
  ],
])('counts unread posts (%#)', (options, message, urls) => {
  expect(extractThread(POST_TEMPLATES.articles, options).notices).toEqual([{ kind: 'omitted', message, urls }]);
});
