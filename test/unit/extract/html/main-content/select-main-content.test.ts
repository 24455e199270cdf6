import { describe, expect, test } from 'vitest';
import { extract } from '../../../../../src/extract/extract.ts';
import { CLOSING, OPENING, PAGE_LAYOUTS, repeatMarkup, URL, wrapInLayout } from '../page-templates.ts';

const TOPICS = [
  'queues',
  'workers',
  'retries',
  'timeouts',
  'priorities',
  'limits',
  'metrics',
  'locks',
  'leases',
  'batches',
];
const renderParagraph = (i) =>
  `<p>Part ${i} is about ${TOPICS[i % 10]}, which the scheduler checks ${i + 2} times a second. When ${TOPICS[(i + 3) % 10]} pile up, it slows the producer down and writes a line to the log, so that nothing is lost.</p>`;

const BOILERPLATE = `<div class="share-buttons"><a href="https://social.test/share">Filler share</a></div>
  <section class="related-posts"><h3>Filler you may like</h3><ul>${repeatMarkup(4, (i) => `<li><a href="/p${i}">Filler story number ${i}</a>`)}</ul></section>
  <div class="newsletter"><p>Filler comes to your inbox every week. Subscribe now.</p><form><input><button>Filler sign up</button></form></div>
  <div class="cookie-banner"><p>Filler uses cookies to improve your experience.</p><button>Accept</button></div>`;

/** Every text that must be extracted contains the marker KEEP. */
const CONTENTS = {
  'a note of one line': '<h1>KEEP Moved</h1><p>KEEP Use version 3.</p>',
  'an index of links': `<h1>KEEP Guides</h1><ul>${repeatMarkup(8, (i) => `<li><a href="/g${i}">KEEP ${TOPICS[i]}</a></li>`)}</ul>`,
  'a table alone': `<h1>KEEP Codes</h1><table><tr><th>Code<th>Meaning${repeatMarkup(150, (i) => `<tr><td><a href="/c${i}">E${i}</a><td>KEEP ${TOPICS[i % 10]} failed`)}</table>`,
  'long documentation': `<h1>Scheduling</h1>${repeatMarkup(10, (i) => `<h2 id="${TOPICS[i]}">KEEP ${TOPICS[i]}</h2>${renderParagraph(i)}<p>KEEP For example:</p><pre>KEEP --${TOPICS[i]} 4</pre><ul><li><a href="/r${i}">KEEP the reference</a><li>KEEP ${i}</ul>${renderParagraph(i + 10)}`)}`,
  'sections named like boilerplate': `<h1>Widgets</h1>${repeatMarkup(12, renderParagraph)}${['Navigation', 'Sidebar', 'Footer', 'Cookies', 'Share', 'Comments'].map((name) => `<section id="${name.toLowerCase()}"><h2>${name}</h2><p>KEEP The ${name} widget takes no options.</p></section>`).join('')}<p>${CLOSING}</p>`,
  'the index of a chapter': `<h1>Scheduling</h1><p>KEEP ${OPENING}</p><ul class="toc">${repeatMarkup(30, (i) => `<li><a href="/docs/s${i}">KEEP How to tune ${TOPICS[i % 10]}</a></li>`)}</ul><p>${CLOSING}</p>`,
  'a summary above the body': `<div><h1>tern-run</h1><p>KEEP tern-run - Start the jobs of a queue</p></div><div>${repeatMarkup(10, (i) => `<h2>Option ${i}</h2><pre>--${TOPICS[i]}</pre>${renderParagraph(i)}`)}</div>`,
  'references at the end of documentation': `<h1>Scheduling</h1>${repeatMarkup(10, (i) => `<h2>Option ${i}</h2><pre>--${TOPICS[i]}</pre>${renderParagraph(i)}`)}<h2>See also</h2><p><a href="/docs/run">KEEP tern-run(1)</a>, <a href="/docs/stop">KEEP tern-stop(1)</a></p>`,
  'an embedded post': `<h1>Scheduling</h1>${repeatMarkup(8, renderParagraph)}<div class="social-embed"><blockquote><p>KEEP ${OPENING}</p></blockquote></div>${repeatMarkup(8, (i) => renderParagraph(i + 8))}`,
  'a changelog': `<h1>Changes</h1>${repeatMarkup(40, (i) => `<h2>KEEP 1.${i}.0</h2><ul><li>KEEP Fixed ${TOPICS[i % 10]} (<a href="/i/${i}">#${i}</a>)<li>KEEP Faster ${TOPICS[(i + 1) % 10]}</ul>`)}`,
  'a long thread': `<h1>Jobs vanish</h1>${repeatMarkup(24, (i) => `<div class="post message"><div class="author">member${i}</div><div class="post-body">${i % 3 ? renderParagraph(i).replace('Part', 'KEEP') : `<p>KEEP Same here on ${i}.</p>`}</div></div>`)}`,
  'answers with comments': `<h1>Why do jobs vanish?</h1><div class="question"><div class="post-text">${renderParagraph(0)}</div></div><div id="answers">${repeatMarkup(12, (i) => `<div class="answer"><div class="post-text">${renderParagraph(i + 1).replace('Part', 'KEEP')}</div><ul class="comments"><li class="comment"><span class="comment-copy">KEEP Not since ${i}.0</span></li></ul></div>`)}</div>`,
  'an issue with comments': `<h1>Crash on start</h1>${repeatMarkup(4, (i) => `<div class="timeline-comment"><a class="author" href="/u${i}">user${i}</a><div class="comment-body"><p>KEEP It fails with ${TOPICS[i]} too.</p></div></div>`)}`,
};

describe.each(Object.keys(PAGE_LAYOUTS))('in the %s layout', (layout) => {
  test.each(Object.entries(CONTENTS))('keeps all of %s', (_name, content) => {
    const { markdown } = extract(wrapInLayout(layout, content), { url: URL });
    expect(markdown.match(/KEEP/g)?.length).toBe(content.match(/KEEP/g).length);
    expect(markdown).not.toContain('Filler');
  });

  test.each([2, 30])('drops the boilerplate around an article of %i paragraphs', (count) => {
    const page = wrapInLayout(layout, `<h1>Scheduling</h1>${repeatMarkup(count, renderParagraph)}${BOILERPLATE}`);
    const { markdown, omittedChars } = extract(page, { url: URL });
    expect(markdown.match(/Part \d+/g)).toHaveLength(count);
    expect(markdown).not.toContain('Filler');
    expect(omittedChars).toBeGreaterThan(200);
    expect(extract(page, { url: URL, view: 'whole' })).toMatchObject({
      omittedChars: 0,
      markdown: expect.stringContaining('Filler story'),
    });
  });
});

test('drops a menu that is nearly the whole page', () => {
  const menu = repeatMarkup(4000, (i) => `<li><a href="/m${i}">Filler ${TOPICS[i % 10]} ${i}</a>`);
  const page = `<aside><nav><ul>${menu}</ul></nav></aside><div><h1>Scheduling</h1>${repeatMarkup(3, renderParagraph)}</div>`;
  const { markdown } = extract(page, { url: URL });
  expect(markdown.match(/Part \d+/g)).toHaveLength(3);
  expect(markdown).not.toContain('Filler');
});

test('outputs a repeated h1 once', () => {
  const page = `<main><div><h1>Scheduling</h1></div><div><h1>Scheduling</h1><p>${OPENING}</p></div></main>`;
  expect(extract(page, { url: URL }).markdown).toBe(`# Scheduling\n\n${OPENING}`);
});

test('drops responsive duplicates, and keeps texts that differ in one digit', () => {
  const extractCopies = (second) =>
    extract(
      wrapInLayout(
        'roles',
        `<div class="small"><p>${OPENING} 1</p></div><div class="large"><p>${OPENING} ${second}</p></div>`,
      ),
    ).markdown;
  expect(extractCopies(1)).toBe(`${OPENING} 1`);
  expect(extractCopies(2)).toBe(`${OPENING} 1\n\n${OPENING} 2`);
});

test.each(['', '<html>', 'Just text.', '<nav><a href="/a">Only a menu</a></nav>', '<footer>Only a footer.</footer>'])(
  'keeps all text of the minimal page %j',
  (html) => {
    expect(extract(html, { url: URL }).markdown).toBe(extract(html, { url: URL, view: 'whole' }).markdown);
  },
);

describe('a URL fragment', () => {
  const PAGE = wrapInLayout(
    'landmarks',
    `<h1 id="top">Guide</h1><p>${OPENING}</p>
     <section id="one"><h2>One</h2><p>First.</p><section id="one-a"><h3>One A</h3><p>Deeper.</p></section></section>
     <a name="two"></a><h2>Two</h2><p>Second, with a <span id="spot">spot</span>.</p>
     <div class="markdown-heading"><h2>Three</h2><a id="user-content-three" href="#three"></a></div><p>Third.</p>
     <h2><span id="größe">Größe</span></h2><p>Fourth<sup><a href="#n1">1</a></sup>.</p>
     <h2>API</h2><dl><dt id="run">run()</dt><dd>Runs.</dd><dt>stop()</dt><dd>Stops.</dd></dl>
     <details id="more"><summary>More</summary><p>Inside.</p></details>
     <details><summary><section id="method.go"><h4>fn go()</h4></section></summary><p>Goes.</p></details>
     <ol><li id="n1">A note.</li></ol>
     <h2 id="last">Last</h2><p>${CLOSING}</p><p id="unseen" hidden>No.</p>`,
  );

  test.each([
    ['one', '## One\n\nFirst.\n\n### One A\n\nDeeper.'],
    ['one-a', '### One A\n\nDeeper.'],
    ['two', '## Two\n\nSecond, with a spot.'],
    ['spot', '## Two\n\nSecond, with a spot.'],
    ['three', '## Three\n\nThird.'],
    ['größe', '## Größe\n\nFourth[^1].\n\n[^1]: A note.'],
    ['run', '**run()**\nRuns.'],
    ['more', '**More**\n\nInside.'],
    ['method.go', '#### fn go()\n\nGoes.'],
    ['last', `## Last\n\n${CLOSING}`],
  ])('#%s selects its section', (section, markdown) => {
    expect(extract(PAGE, { url: `${URL}#${section}` })).toMatchObject({ section, markdown });
  });

  test.each(['', 'nowhere', 'unseen', '%E0%A4%A', '/route', ':~:text=First', 'top'])(
    '#%s selects the whole page',
    (fragment) => {
      expect(extract(PAGE, { url: `${URL}#${fragment}` })).toEqual(extract(PAGE, { url: URL }));
    },
  );
});
