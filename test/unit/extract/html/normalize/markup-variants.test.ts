import { describe, expect, test } from 'vitest';
import { extractWholeView, formatFence } from '../page-templates.ts';

describe('code blocks', () => {
  const CODE = 'a = load()\nsave(a)';
  test.each([
    [
      'a header bar',
      `<pre><div><div class="flex">python<button>Copy code</button></div><div><code>${CODE}</code></div></div></pre>`,
      'python',
    ],
    ['a positioned label', `<pre><span class="x1">Python</span><code>${CODE}</code></pre>`, 'python'],
    ['a run link', `<pre class="language-py"><code>${CODE}</code><a href="/play">Run in browser</a></pre>`, 'py'],
    ['a toolbar without a code element', `<pre><div class="code-toolbar">Wrap</div>${CODE}</pre>`, '', 'Wrap\n\n'],
    ['a file name', `<pre><div class="x2">app.py</div><code>${CODE}</code></pre>`, '', 'app.py\n\n'],
    [
      'numbers in generated classes',
      '<pre><span class="x3">9</span>a = load()\n<span class="x3">10</span>save(a)</pre>',
      '',
    ],
    [
      'numbers in table cells',
      '<pre><code><div><div class="x4">1</div><div>a = load()</div></div><div><div class="x4">2</div><div>save(a)</div></div></code></pre>',
      '',
    ],
    ['a column of numbers', `<pre><div class="x5"><div>1</div><div>2</div></div><code>${CODE}</code></pre>`, ''],
    ['an inline-block wrapper', '<pre>a = <div style="display:inline-block">load</div>()\nsave(a)</pre>', ''],
    [
      'a popup',
      '<pre><span class="line">a = <div class="x6">load<div role="tooltip">def load()</div></div>()</span>\n<span class="line">save(a)</span></pre>',
      '',
    ],
    ['a struck-through token', '<pre>a = <s>read</s>load()\nsave(a)</pre>', ''],
  ])('omits %s', (_name, html, language, prefix = '') => {
    expect(extractWholeView(html)).toBe(prefix + formatFence(CODE, language));
  });

  test.each([
    ['<pre><span class="x">1</span>) "a"\n<span class="x">2</span>) "b"</pre>', '1) "a"\n2) "b"'],
    ['<pre><span class="mi">1</span>st\n<span class="mi">2</span>nd</pre>', '1st\n2nd'],
    ['<pre><span>1</span>\n<span>2</span></pre>', '1\n2'],
    ['<pre><span class="prompt">$ </span><code>ls</code></pre>', '$ ls'],
  ])('keeps numbers and prompts that are content (%#)', (html, code) => {
    expect(extractWholeView(html)).toBe(formatFence(code));
  });

  test('separates the variants in one pre', () => {
    const html =
      '<pre><input type="checkbox"><code class="language-js mjs">import a</code><code class="language-js cjs">require(a)</code></pre>';
    expect(extractWholeView(html)).toBe(`${formatFence('import a', 'js')}\n\n${formatFence('require(a)', 'js')}`);
  });

  test.each([
    ['<div><input readonly value="pip install tern"></div>', formatFence('pip install tern')],
    ['<div><textarea readonly>pip install tern</textarea></div>', formatFence('pip install tern')],
    ['<div><input value="pip install tern" onclick="this.select()"></div>', formatFence('pip install tern')],
    ['<p>Run <input disabled value="tern init"> once.</p>', 'Run `tern init` once.'],
    [
      '<p>A<input value="Search"><input type="password" readonly value="secret"><input type="hidden" readonly value="x"></p>',
      'A',
    ],
  ])('reads only a field that displays a value (%#)', (html, expected) => {
    expect(extractWholeView(html)).toBe(expected);
  });
});

describe('content that a click reveals', () => {
  test.each([
    [
      'a footnote in a hidden list',
      '<p>A<sup><a href="#n1">1</a></sup></p><ol hidden><li id="n1">Shown</li><li>Hidden</li></ol>',
    ],
    [
      'a footnote that a button describes',
      '<p>Some text<button aria-describedby="n1">2</button></p><div id="n1" hidden>Shown</div><div id="n2" hidden>Hidden</div>',
    ],
    [
      'a footnote inside its paragraph',
      '<p>A<sup data-note="n1">1</sup><span id="n1" hidden>Shown</span> b<span hidden>Hidden</span></p>',
    ],
    [
      'a footnote after its marker',
      '<p>A<sup>1</sup><span class="footnote-text" hidden>Shown</span> b<span hidden>Hidden</span></p>',
    ],
    [
      'a popover with a button',
      '<p><button popovertarget="p">Why?</button></p><div popover id="p">Shown</div><div popover>Hidden</div>',
    ],
    [
      'the target of a handler',
      `<p><a onclick="toggleBox('b')">Details</a></p><p>A</p><div id="b" hidden>Shown</div><p hidden>Hidden</p>`,
    ],
    [
      'further replies',
      '<div><div class="reply">A</div><div class="reply d-none">B</div><div class="reply d-none">Shown</div></div><a href="#">View 2 earlier replies</a><p>C</p><p hidden>Hidden</p>',
    ],
    [
      'a wrapper of further replies',
      '<p hidden>Hidden</p><p>A</p><div style="display:none"><p>Shown</p></div><button>Load all 9 comments</button>',
    ],
    [
      'a detail row',
      '<table><tr><td><button aria-expanded="false"></button>A<td>B<tr hidden><td>Shown<td>C<tr><td>D<td>E<tr hidden><td>Hidden<td>F</table>',
    ],
    ['a child row', '<table><tr><td>A<td>B<tr data-tt-parent-id="1" style="display:none"><td>Shown<td>C</table>'],
    ['a subtree', '<ul><li><span class="caret">A</span><ul hidden><li>Shown</ul><li>B<ul hidden><li>Hidden</ul></ul>'],
  ])('keeps %s', (_name, html) => {
    const markdown = extractWholeView(html);
    expect(markdown).toContain('Shown');
    expect(markdown).not.toContain('Hidden');
  });
});

describe('hidden text', () => {
  test.each([
    ['h2 + p', '<h2>A</h2><p>Hidden</p><p>Shown</p>'],
    ['pre+p', '<pre>A</pre><p>Hidden</p><p>Shown</p>'],
    ['#a ~ .b', '<p class="b">Shown</p><hr id="a"><p>A</p><p class="b">Hidden</p>'],
    ['.a p:not(.b, .c)', '<div class="a"><p class="c">Shown</p><p>Hidden</p></div>'],
    ['.a > :not(p)', '<div class="a"><p>Shown</p><div>Hidden</div></div>'],
    ['.a p:nth-child(2n + 2)', '<div class="a"><p>Shown</p><p>Hidden</p></div>'],
    ['.a p:last-child', '<div class="a"><p>Shown</p><p>Hidden</p></div>'],
    [':is(.a, .b, .c) span', '<p class="b">Shown <span>Hidden</span></p>'],
    ['p[class^="a b"]', '<p class="a bc">Hidden</p><p class="a">Shown</p>'],
    ['.a:not(.is-active), .b:hover, .c', '<p class="a b">Shown</p><p class="c">Hidden</p>'],
  ])('applies the selector %s', (selector, html) => {
    const markdown = extractWholeView(`<style>${selector} { display: none }</style>${html}`);
    expect(markdown).toContain('Shown');
    expect(markdown).not.toContain('Hidden');
  });

  test.each(['inset(100%)', 'inset(0 100% 0 0)', 'inset(50% 0)', 'circle(0%)', 'polygon(0 0, 0 0, 0 0)'])(
    'drops text with clip-path: %s',
    (clipPath) => expect(extractWholeView(`<p>A <span style="clip-path:${clipPath}">Hidden</span></p>`)).toBe('A'),
  );

  test('keeps partly clipped text, and drops noframes', () => {
    expect(extractWholeView('<p style="clip-path:inset(10%)">A</p><noframes><p>Hidden</p></noframes>')).toBe('A');
  });
});

test.each([
  ['a rule', '<style>.old{text-decoration:line-through red}</style><p><b class="old">9</b> 5</p>', '**~~9~~** 5'],
  ['a utility class', '<p><span class="text-sm line-through">9 MB</span> 5</p>', '~~9 MB~~ 5'],
  ['a block', '<ul style="text-decoration:line-through"><li>A<li>B</ul>', '- ~~A~~\n- ~~B~~'],
  ['code', '<p><code style="text-decoration:line-through">--old</code></p>', '~~`--old`~~'],
  ['part of code', '<p>Use <code>v<del>1</del>2</code></p>', 'Use `v` ~~`1`~~ `2`'],
  ['a heading', '<del><h2>A</h2></del>', '## ~~A~~'],
])('marks text that is struck through: %s', (_name, html, expected) => {
  expect(extractWholeView(html)).toBe(expected);
});

const renderStack = (rows, className = 'vlist-t vlist-t2') =>
  `<span class="${className}"><span class="vlist-r"><span class="vlist">${rows.map((row) => `<span>${row}</span>`).join('')}</span></span></span>`;
const renderKatex = (html) => `<span class="katex"><span class="katex-html" aria-hidden="true">${html}</span></span>`;

test.each([
  ['<img src="a.png" alt="\\alpha + 1">', '$\\alpha + 1$'],
  ['<img src="a.png" alt="$n^2$">', '$n^2$'],
  ['<img class="formulaInl" src="form_1.png" alt="\\( n \\)">', '$n$'],
  ['<img src="/a.png" alt="C:\\Users\\min">', '![C:\\Users\\min](https://site.test/a.png)'],
  [`<span data-formula="a/b">${renderKatex('ba')}</span>`, '$a/b$'],
  [`<span class="ql-formula" data-value="\\frac{a}{b}"><span>${renderKatex('ba')}</span></span>`, '$\\frac{a}{b}$'],
  [renderKatex(`<span class="mfrac">${renderStack(['b', '', 'a'])}</span>`), '$\\frac{a}{b}$'],
  [renderKatex(`x<span class="msupsub">${renderStack(['i', '2'])}</span>`), '$x_{i}^{2}$'],
  [renderKatex(`x<span class="msupsub">${renderStack(['2'], 'vlist-t')}</span>`), '$x^{2}$'],
])('keeps the meaning of a formula (%#)', (html, expected) => {
  expect(extractWholeView(`<p>So ${html}</p>`)).toBe(`So ${expected}`);
});

test.each([
  ['<h2>flush<span class="x1">Experimental</span></h2>', '## flush Experimental'],
  ['<h2>flush<span class="ml-2">async</span></h2>', '## flush async'],
  ['<h2>flush<small>method</small></h2>', '## flush method'],
  ['<h2>Web<span class="accent">Socket</span></h2>', '## WebSocket'],
  ['<p>limit<span class="badge">required</span></p>', 'limit required'],
  [
    '<p>A.</p><div><span class="x2">Added in 2.1</span><h3>flush</h3><p>B.</p></div>',
    'A.\n\n### flush\n\nAdded in 2.1\n\nB.',
  ],
  ['<p>A.</p><span style="float:right">v2.1</span><h3>flush</h3>', 'A.\n\n### flush\n\nv2.1'],
  ['<p>A.</p><p>Since 2.1</p><h3>flush</h3>', 'A.\n\nSince 2.1\n\n### flush'],
])('sets a badge apart, and with its own heading (%#)', (html, expected) => {
  expect(extractWholeView(html)).toBe(expected);
});

test.each([
  ['Lexical', '<ul><li role="checkbox" aria-checked="true">A<li role="checkbox" aria-checked="false">B</ul>'],
  ['Quill', '<ul><li data-list="checked">A<li data-list="unchecked">B</ul>'],
  ['Confluence', '<ul class="inline-task-list"><li class="checked">A<li>B</ul>'],
  [
    'Notion',
    '<ul><li><div class="checkbox checkbox-on"></div><span>A</span><li><div class="checkbox checkbox-off"></div><span>B</span></ul>',
  ],
  [
    'a label',
    '<ul><li><label><input type="checkbox" checked></label><p>A</p><li><label><input type="checkbox"></label><p>B</p></ul>',
  ],
])('keeps the state of a task list: %s', (_name, html) => {
  expect(extractWholeView(html)).toBe('- [x] A\n- [ ] B');
});

test.each(['role="paragraph"', 'class="block"', 'style="display:block"', 'class="x1"'])(
  'separates paragraphs that are span elements with %s',
  (attribute) => {
    const html = `<div><span ${attribute}>This is the first.</span><span ${attribute}>This is the second.</span></div>`;
    expect(extractWholeView(html)).toBe('This is the first.\n\nThis is the second.');
  },
);

test('converts a Texinfo footnote', () => {
  const html = '<p>A<a id="D1" href="#F1"><sup>1</sup></a></p><h5><a id="F1" href="#D1">(1)</a></h5><p>B</p>';
  expect(extractWholeView(html)).toBe('A[^1]\n\n[^1]: B');
});

test('lists the visible labels of a diagram, and omits a logo', () => {
  const labels =
    '<path d="M0 0"/><text>Client</text><g><text><tspan>Proxy</tspan></text></g><foreignObject><div>Queue</div></foreignObject>';
  const hidden =
    '<defs><text>Hidden</text></defs><g opacity="0"><text>Hidden</text></g><style>.a{display:none}</style><text class="a">Hidden</text>';
  expect(extractWholeView(`<svg viewBox="0 0 400 90">${labels}${hidden}</svg>`)).toBe(
    'Diagram labels: Client · Proxy · Queue',
  );
  expect(extractWholeView(`<svg width="0" height="0">${labels}</svg><svg width="90"><text>Tern</text></svg>`)).toBe('');
});
