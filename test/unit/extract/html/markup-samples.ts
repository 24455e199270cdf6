// Rows of [name, HTML as generators and authors write it, expected markdown].
import { formatFence } from './page-templates.ts';

const PYTHON_CODE = 'def f():\n    return 1';
const TEX_ANNOTATION = '<annotation encoding="application/x-tex">x^2</annotation>';

export const CODE = [
  [
    'Sphinx',
    '<div class="highlight-python notranslate"><div class="highlight"><pre><span></span><span class="linenos">1</span>def f():\n<span class="linenos">2</span>    return <span class="mi">1</span>\n</pre></div></div>',
    formatFence(PYTHON_CODE, 'python'),
  ],
  [
    'Pygments table',
    '<div class="language-py highlight"><table class="highlighttable"><tr><td class="linenos"><div class="linenodiv"><pre>1\n2</pre></div></td><td class="code"><div><pre><code>def f():\n    return 1\n</code></pre></div></td></tr></table></div>',
    formatFence(PYTHON_CODE, 'py'),
  ],
  [
    'MkDocs with a file name',
    '<div class="highlight"><table class="highlighttable"><tr><th colspan="2" class="filename"><span>f.py</span></th></tr><tr><td class="linenos"><pre>1\n2</pre></td><td class="code"><pre>def f():\n    return 1</pre></td></tr></table></div>',
    `f.py\n\n${formatFence(PYTHON_CODE)}`,
  ],
  [
    'Rouge',
    '<div class="language-python highlighter-rouge"><pre class="highlight"><code><table class="rouge-table"><tbody><tr><td class="rouge-gutter gl"><pre class="lineno">1\n2\n</pre></td><td class="rouge-code"><pre>def f():\n    return 1\n</pre></td></tr></tbody></table></code></pre></div>',
    formatFence(PYTHON_CODE, 'python'),
  ],
  [
    'Chroma',
    '<pre class="chroma"><code data-lang="python"><span class="line"><span class="ln">1</span><span class="cl">def f():\n</span></span><span class="line"><span class="ln">2</span><span class="cl">    return 1\n</span></span></code></pre>',
    formatFence(PYTHON_CODE, 'python'),
  ],
  [
    'Docusaurus',
    '<pre class="prism-code language-python"><code><span class="token-line"><span class="token plain">def f():</span><br></span><span class="token-line"><span style="display:inline-block"></span><br></span><span class="token-line">    return <span class="token number">1</span><br></span></code></pre><button aria-label="Copy code"><svg></svg></button>',
    formatFence('def f():\n\n    return 1', 'python'),
  ],
  [
    'Shiki',
    '<div class="language-py"><button title="Copy Code" class="copy"></button><span class="lang">py</span><pre class="shiki"><code><span class="line">def f():</span>\n<span class="line"></span>\n<span class="line">    return 1</span></code></pre><div class="line-numbers-wrapper" aria-hidden="true"><span class="line-number">1</span><br><span class="line-number">2</span></div></div>',
    formatFence('def f():\n\n    return 1', 'py'),
  ],
  [
    'line spans with no newlines',
    '<pre><code><span class="line">a</span><span class="line"></span><span class="line">  b</span></code></pre>',
    formatFence('a\n\n  b'),
  ],
  [
    'Expressive Code',
    '<pre data-language="py"><code><div class="ec-line"><div class="gutter"><div class="ln" aria-hidden="true">1</div></div><div class="code">def f():</div></div><div class="ec-line"><div class="code">\n</div></div><div class="ec-line"><div class="code"><span class="indent">    </span>return 1</div></div></code></pre>',
    formatFence('def f():\n\n    return 1', 'py'),
  ],
  [
    'GitHub readme',
    '<div class="highlight highlight-source-python"><pre>def f():\n    return 1</pre><clipboard-copy value="x"></clipboard-copy></div>',
    formatFence(PYTHON_CODE, 'python'),
  ],
  [
    'a gist',
    '<table class="highlight" data-tagsearch-lang="Python">\n<tr>\n<td class="blob-num" data-line-number="1"></td>\n<td class="blob-code">def f():</td>\n</tr><tr><td class="blob-num" data-line-number="2"></td><td class="blob-code">\n</td></tr><tr><td class="blob-num" data-line-number="3"></td><td class="blob-code">    return 1</td></tr></table>',
    formatFence('def f():\n\n    return 1'),
  ],
  [
    'SyntaxHighlighter',
    '<div class="syntaxhighlighter python"><table><tr><td class="gutter"><div class="line number1">1</div><div class="line number2">2</div></td><td class="code"><div class="container"><div class="line number1"><code>def</code> <code>f():</code></div><div class="line number2"><code>&nbsp;&nbsp;&nbsp;&nbsp;</code><code>return 1</code></div></div></td></tr></table></div>',
    formatFence(PYTHON_CODE, 'python'),
  ],
  [
    'MDN',
    '<div class="code-example"><div class="example-header"><span class="language-name">js</span></div><pre class="brush: js notranslate"><code>a();\nb();</code></pre></div>',
    formatFence('a();\nb();', 'js'),
  ],
  [
    'rustdoc',
    '<div class="example-wrap"><pre class="rust rust-example-rendered"><code>let a = <span class="number">1</span>;\n<span class="number">2</span></code></pre></div>',
    formatFence('let a = 1;\n2', 'rust'),
  ],
  [
    'Prettify',
    '<pre class="prettyprint linenums"><ol class="linenums"><li class="L0">def f():</li><li class="L1"></li><li class="L2">    return 1</li></ol></pre>',
    formatFence('def f():\n\n    return 1'),
  ],
  [
    'Doxygen',
    '<div class="fragment"><div class="line"><span class="lineno">  1</span>def f():</div>\n<div class="line">    return 1</div>\n</div>',
    formatFence(PYTHON_CODE),
  ],
  [
    'CodeMirror',
    '<div class="cm-editor"><div class="cm-gutters" aria-hidden="true"><div class="cm-gutterElement">1</div><div class="cm-gutterElement">2</div></div><div class="cm-content" data-language="python"><div class="cm-line">def f():</div><div class="cm-line"><br></div><div class="cm-line">    return 1</div></div></div>',
    formatFence('def f():\n\n    return 1', 'python'),
  ],
  [
    'CodeMirror 5',
    '<div class="CodeMirror-code"><div><div class="CodeMirror-linenumber">1</div><pre class="CodeMirror-line">def f():</pre></div><div><div class="CodeMirror-linenumber">2</div><pre class="CodeMirror-line">    return 1</pre></div></div>',
    formatFence(PYTHON_CODE),
  ],
  [
    'a styled div',
    '<div style="white-space:pre;font-family:monospace">def f():\n    return 1</div>',
    formatFence(PYTHON_CODE),
  ],
  [
    'a div styled by a stylesheet',
    '<style>.s{white-space:pre-wrap;font-family:Menlo}</style><div class="s">\ndef f():\n    return 1</div>',
    formatFence(PYTHON_CODE),
  ],
  [
    'a paste from an editor',
    '<div style="font-family:Consolas;white-space:pre"><div><span>def</span> f():</div><br><div>    return 1</div></div>',
    formatFence('def f():\n\n    return 1'),
  ],
  [
    'code with line breaks',
    '<p><code>def f():<br>\n&nbsp;&nbsp;&nbsp;&nbsp;return 1</code></p>',
    formatFence(PYTHON_CODE),
  ],
  [
    'a block of code beside text',
    'Run: <code class="block whitespace-pre language-python">def f():\n    return 1</code>',
    `Run:\n\n${formatFence(PYTHON_CODE, 'python')}`,
  ],
  [
    'utility classes',
    '<div class="font-mono whitespace-pre text-sm">def f():\n    return 1</div>',
    formatFence(PYTHON_CODE),
  ],
  [
    'a class for code',
    '<div class="code-block"><div>def f():</div><div>&nbsp;&nbsp;&nbsp;&nbsp;return 1</div></div>',
    formatFence(PYTHON_CODE),
  ],
  ['W3Schools', '<div class="w3-code">\ndef f():<br>\n&nbsp;&nbsp;&nbsp; return 1</div>', formatFence(PYTHON_CODE)],
  [
    'numbers that cannot be selected',
    '<pre><span style="user-select:none">1 </span>a\n<span style="user-select:none">2 </span>b</pre>',
    formatFence('a\nb'),
  ],
  [
    'a gutter beside the code block',
    '<div><pre class="line-nums">1\n2</pre><pre>a\nb</pre></div>',
    formatFence('a\nb'),
  ],
  [
    'a gutter in each row',
    '<pre><div><span class="num">9</span><span>a</span></div><div><span class="num">10</span><span>b</span></div></pre>',
    formatFence('a\nb'),
  ],
  [
    'changed lines',
    '<pre><span class="line diff remove">a</span>\n<span class="line diff add">b</span></pre>',
    formatFence('-a\n+b'),
  ],
  [
    'monospaced rows',
    '<div style="font-family:monospace"><div>def f():</div><div>    return 1</div></div>',
    formatFence(PYTHON_CODE),
  ],
  [
    'a custom element',
    '<code-block lang="python">def f():\n    return 1</code-block>',
    formatFence(PYTHON_CODE, 'python'),
  ],
  [
    'a copy button inside',
    '<pre><button>Copy</button><code>a &lt; b &amp;&amp; c\r\n\td</code></pre>',
    formatFence('a < b && c\n\td'),
  ],
  [
    'a quotation that is not code',
    '<blockquote class="bbCodeBlock"><div class="bbCodeBlock-content">One<br>Two</div></blockquote>',
    '> One\n> Two',
  ],
  [
    'inline code over two source lines',
    '<p>Use <code>a\n b</code> or <code>`c`</code>.</p>',
    'Use `a b` or `` `c` ``.',
  ],
];

const TWO_PANELS = `**npm**\n\n${formatFence('npm i')}\n\n**Yarn**\n\n${formatFence('yarn')}`;
export const TABS = [
  [
    'Docusaurus',
    '<div><ul role="tablist"><li role="tab">npm</li><li role="tab">Yarn</li></ul><div><div role="tabpanel"><pre>npm i</pre></div><div role="tabpanel" hidden><pre>yarn</pre></div></div></div>',
    TWO_PANELS,
  ],
  [
    'MkDocs',
    '<div class="tabbed-set"><input type="radio" checked><input type="radio"><div class="tabbed-labels"><label>npm</label><label>Yarn</label></div><div class="tabbed-content"><div class="tabbed-block"><pre>npm i</pre></div><div class="tabbed-block"><pre>yarn</pre></div></div></div>',
    TWO_PANELS,
  ],
  [
    'VitePress',
    '<div class="vp-code-group"><div class="tabs"><input type="radio"><label>npm</label><input type="radio"><label>Yarn</label></div><div class="blocks"><div class="active"><pre>npm i</pre></div><div><pre>yarn</pre></div></div></div>',
    TWO_PANELS,
  ],
  [
    'Bootstrap',
    '<style>.tab-pane{display:none}</style><ul class="nav nav-tabs"><li><a data-toggle="tab" href="#a">npm</a><li><a data-toggle="tab" href="#b">Yarn</a></ul><div class="tab-content"><div class="tab-pane active" id="a"><pre>npm i</pre></div><div class="tab-pane" id="b"><pre>yarn</pre></div></div>',
    TWO_PANELS,
  ],
  [
    'Sphinx Design',
    '<div class="sd-tab-set"><input type="radio"><label class="sd-tab-label">npm</label><div class="sd-tab-content"><pre>npm i</pre></div><input type="radio"><label class="sd-tab-label">Yarn</label><div class="sd-tab-content"><pre>yarn</pre></div></div>',
    TWO_PANELS,
  ],
  [
    'plain buttons',
    '<div><div class="switcher"><button>npm</button><button>Yarn</button></div><div class="sample"><pre>npm i</pre></div><div class="sample" style="display:none"><pre>yarn</pre></div></div>',
    TWO_PANELS,
  ],
  [
    'labels in attributes',
    '<div class="code-tabs"><div class="tab" data-title="npm"><pre>npm i</pre></div><div class="tab" data-title="Yarn" hidden><pre>yarn</pre></div></div>',
    TWO_PANELS,
  ],
  [
    'a panel shown by another rule',
    '<style>.x{display:none}input:checked+.x{display:block}</style><input type="checkbox"><div class="x">Inside</div>',
    'Inside',
  ],
  [
    'an accordion without class names',
    '<div><div><h3>Is it free?</h3></div><div style="display:none">Yes.</div></div>',
    '### Is it free?\n\nYes.',
  ],
  ['details', '<details><summary>More</summary>Inside</details>', '**More**\n\nInside'],
];

export const TABLES = [
  [
    'stacked headers',
    '<table><thead><tr><th rowspan=2>Plan<th colspan=2>Limit<tr><th>Day<th>Month<tbody><tr><td>Free<td colspan=2>none<tr><td>Pro<td>1<td>30</table>',
    '| Plan | Limit / Day | Limit / Month |\n| --- | --- | --- |\n| Free | none | none |\n| Pro | 1 | 30 |',
  ],
  [
    'no header',
    '<table><tr><th>Weight<td>2 kg<tr><th>Size<td></table>',
    '| | |\n| --- | --- |\n| Weight | 2 kg |\n| Size | |',
  ],
  [
    'a bold first row and a caption',
    '<table><caption>Sizes</caption><tr><td><b>A</b><td><p><b>B</b></p><tr><td>1<td>2</table>',
    'Sizes\n\n| A | B |\n| --- | --- |\n| 1 | 2 |',
  ],
  [
    'icons',
    '<table><tr><th>A<th>B<th>C<th>D<th>E<th>F<tr><td><svg aria-label="Yes"><path/></svg><td><svg><title>No</title></svg><td><img src="y.png" alt="Partly"><td><i class="fa fa-check"></i><td><span aria-hidden="true" class="icon"></span><span class="sr-only">Not included</span><td><span class="material-icons" aria-label="Included">check</span></table>',
    '| A | B | C | D | E | F |\n| --- | --- | --- | --- | --- | --- |\n| Yes | No | Partly | ✓ | Not included | Included |',
  ],
  [
    'roles',
    '<div role="table"><div role="row"><span role="columnheader">A</span><span role="columnheader">B</span></div><div role="rowgroup"><div role="row"><span role="cell">1</span><span role="cell">2</span></div></div></div>',
    '| A | B |\n| --- | --- |\n| 1 | 2 |',
  ],
  [
    'a layout',
    '<table><tr><td><h2>News</h2><p>Text.</p><table><tr><th>A<th>B<tr><td>1<td>2</table></table>',
    '## News\n\nText.\n\n| A | B |\n| --- | --- |\n| 1 | 2 |',
  ],
  [
    'code in cells',
    '<table><tr><th>Name<th>Sample<tr><td>f<td><pre>a\n  b</pre></table>',
    `Name: f\n\n**Sample**\n\n${formatFence('a\n  b')}`,
  ],
  [
    'a hidden cell',
    '<table><tr><th>A<th>B<th>C<tr><td>1<td style="visibility:hidden">x<td>3</table>',
    '| A | B | C |\n| --- | --- | --- |\n| 1 | | 3 |',
  ],
  [
    'text outside any cell',
    '<table>Lost<tr><th>A<th>B<tr><td>1<td>2</table>',
    'Lost\n\n| A | B |\n| --- | --- |\n| 1 | 2 |',
  ],
  [
    'Javadoc',
    '<div class="summary-table two-column-summary"><div class="table-header col-first">Method</div><div class="table-header col-last">Description</div><div class="col-first"><code>run()</code></div><div class="col-last"><div class="block">Runs.</div></div></div>',
    '| Method | Description |\n| --- | --- |\n| `run()` | Runs. |',
  ],
];

export const MATH = [
  [
    'MathJax 2',
    '<p>So <span class="MathJax_Preview">x2</span><span class="MathJax"><nobr>x2</nobr></span><script type="math/tex">x^2</script>.</p><script type="math/tex; mode=display">a<b</script>',
    'So $x^2$.\n\n$$\na<b\n$$',
  ],
  [
    'MathJax 3',
    '<p>So <mjx-container class="MathJax"><mjx-math aria-hidden="true"><mjx-c></mjx-c></mjx-math><mjx-assistive-mml><math><msup><mi>x</mi><mn>2</mn></msup></math></mjx-assistive-mml></mjx-container>.</p>',
    'So $x^2$.',
  ],
  [
    'MediaWiki',
    `<p>So <span class="mwe-math-element"><span class="mwe-math-mathml-inline" style="display:none"><math alttext="{\\displaystyle x^2}"><mi>x</mi></math></span><img class="mwe-math-fallback-image-inline" alt="{\\displaystyle x^2}" src="/m.svg"></span>.</p>`,
    'So $x^2$.',
  ],
  ['an annotation', `<p>So <math><semantics><mi>x</mi>${TEX_ANNOTATION}</semantics></math>.</p>`, 'So $x^2$.'],
  [
    'bare MathML',
    '<math display="block"><mfrac><mrow><mi>α</mi><mi>b</mi></mrow><msqrt><mi>n</mi><mo>−</mo><mn>1</mn></msqrt></mfrac></math>',
    '$$\n\\frac{\\alpha b}{\\sqrt{n-1}}\n$$',
  ],
  [
    'Sphinx',
    '<p>So <span class="math notranslate">\\(a_1\\)</span>.</p><div class="math notranslate">\n<span class="eqno">(1)</span>\\[b_2\\]</div>',
    'So $a_1$.\n\n(1)\n\n$$\nb_2\n$$',
  ],
  ['an image', '<p>So <img class="latex" alt="e^x" src="/latex.php">.</p>', 'So $e^x$.'],
  ['prices', '<p>From $5 to $10, or $a_1 * b_2 * c$.</p>', 'From $5 to $10, or $a_1 * b_2 * c$.'],
  ['powers', '<p>10<sup>6</sup> of H<sub>2</sub>O on the 1<sup>st</sup></p>', '10^6 of H_2O on the 1st'],
];

const FOOTNOTE_MARKDOWN = 'Fast[^1].\n\n[^1]: On Linux.';
export const NOTES = [
  [
    'GitHub',
    '<p>Fast<sup><a href="#user-content-fn-1" id="r" data-footnote-ref>1</a></sup>.</p><section class="footnotes"><ol><li id="user-content-fn-1"><p>On Linux. <a href="#r" data-footnote-backref>↩</a></p></li></ol></section>',
    FOOTNOTE_MARKDOWN,
  ],
  [
    'Pandoc',
    '<p>Fast<a href="#fn1" class="footnote-ref" id="r"><sup>1</sup></a>.</p><section class="footnotes"><hr><ol><li id="fn1"><p>On Linux.<a href="#r" class="footnote-back">↩︎</a></p></li></ol></section>',
    FOOTNOTE_MARKDOWN,
  ],
  [
    'MediaWiki',
    '<p>Fast<sup id="r" class="reference"><a href="#cite_note-1"><span>[</span>1<span>]</span></a></sup>.</p><ol class="references"><li id="cite_note-1"><span class="mw-cite-backlink"><b><a href="#r">^</a></b></span> <span>On Linux.</span></li></ol>',
    FOOTNOTE_MARKDOWN,
  ],
  [
    'Sphinx',
    '<p>Fast<a class="footnote-reference brackets" href="#f" id="r" role="doc-noteref"><span>[</span>1<span>]</span></a>.</p><aside class="footnote brackets" id="f" role="doc-footnote"><span class="label">[<a role="doc-backlink" href="#r">1</a>]</span><p>On Linux.</p></aside>',
    FOOTNOTE_MARKDOWN,
  ],
  [
    'a titled callout',
    '<div class="admonition warning"><p class="admonition-title">Careful</p><p>It is hot.</p></div>',
    '> **Careful**\n>\n> It is hot.',
  ],
  [
    'a callout labeled by its class',
    '<div class="callout callout-warning"><svg></svg><p>It is hot.</p></div>',
    '> [!WARNING]\n> It is hot.',
  ],
  [
    'a Docusaurus callout',
    '<div class="theme-admonition alert alert--success"><div class="admonitionHeading_x"><span class="admonitionIcon_y"><svg></svg></span>tip</div><div class="admonitionContent_z"><p>Wait.</p></div></div>',
    '> **tip**\n>\n> Wait.',
  ],
];

export const PROSE = [
  [
    'unnecessary escapes',
    '<p>snake_case, 2 * 3, a[0], C:\\dir, Vec&lt;T&gt;, #1, 1. A &amp; B, *.ts</p>',
    'snake_case, 2 * 3, a[0], C:\\dir, Vec<T>, #1, 1. A & B, *.ts',
  ],
  [
    'necessary escapes',
    '<p># not a title</p><p>```</p><p>*a* and [b](c) in &lt;div&gt;</p>',
    '\\# not a title\n\n\\`\\`\\`\n\n\\*a\\* and [b]\\(c) in \\<div>',
  ],
  [
    'emphasis',
    '<p><b>one </b><b>two</b> <em><b> three</b></em>, <del>four</del><b> </b>five</p>',
    '**one two** ***three***, ~~four~~ five',
  ],
  ['misnested emphasis', '<b><p>one</b></p><p>two <i>three</p><p>four', '**one**\n\ntwo *three*\n\nfour'],
  [
    'links',
    '<p><a href="a b(1).html">one</a> <a href="javascript:go()">two</a> <a href="#x">three</a> <a href="//b.test/"><code>four</code></a></p>',
    '[one](https://site.test/docs/a%20b(1).html) two three [`four`](https://b.test/)',
  ],
  [
    'a card',
    '<a href="/p"><img src="p.png" alt="Pen"><h3>Pen</h3><p>Blue</p></a>',
    '### [Pen](https://site.test/p)\n\nBlue',
  ],
  [
    'images',
    '<p><img src="data:image/gif;base64,R0" data-src="/a.png" alt="A chart"> <img src="data:image/png;base64,AAAA" alt="Inline"> <img class="emoji" alt="🎉" src="/e.png"><img src="/spacer.gif"></p>',
    '![A chart](https://site.test/a.png) ![Inline]() 🎉',
  ],
  [
    'lists',
    '<ul><li>a<ol><li>b<li value=5>c</ol></li><ul><li>d</ul><li class="task-list-item"><input type=checkbox checked disabled> e</ul><p>f',
    '- a\n  1. b\n  5. c\n  - d\n- [x] e\n\nf',
  ],
  [
    'lists that count in letters',
    '<ol type=a start=26><li>One<ol class="upperroman"><li value=4><p>Two<li value=19>Three</ol><li><pre>four\nfive</pre></ol><ol style="list-style-type: upper-latin"><li>Six</ol>',
    '- z. One\n  - IV. Two\n  - XIX. Three\n- aa.\n\n  ```\n  four\n  five\n  ```\n\n- A. Six',
  ],
  [
    'adjacent numbers',
    '<p>It was <span class="old">$25</span><span class="new">$19</span> on <span class="long">May 2, 2024</span><span class="short">1 yr</span> ago, for <span class="digit">4</span><span class="digit">2</span> people.</p>',
    'It was $25 $19 on May 2, 2024 1 yr ago, for 42 people.',
  ],
  [
    'a quotation',
    '<blockquote><p>a</p><blockquote>b</blockquote><pre>c\n\nd</pre></blockquote>e',
    '> a\n>\n> > b\n>\n> ```\n> c\n>\n> d\n> ```\n\ne',
  ],
  ['definitions', '<dl><dt>a<dd>One<dt>b<dt>c<dd><p>Two<p>Three</dl>', '**a**\nOne\n\n**b**\n**c**\nTwo\n\nThree'],
  [
    'a signature',
    '<dl><dt class="sig"><em>class </em><span>Pool</span>(<em>*args</em>)<a class="viewcode-link" href="/s">[source]</a><a class="headerlink" href="#p">¶</a></dt><dd>Lends.</dd></dl>',
    '`class Pool(*args)`\nLends.',
  ],
  [
    'permalinks',
    '<h2><a href="#a">One</a></h2><h2>Two<a href="#b" class="hash-link">&#8203;</a></h2><h2>Three<span class="mw-editsection">[<a href="/e">edit</a>]</span></h2>',
    '## One\n\n## Two\n\n## Three',
  ],
  [
    'inline elements displayed as blocks',
    '<p><span class="k">Weight</span><span class="v">2 kg</span> <a href="/a">a</a><a href="/b">b</a></p>',
    'Weight 2 kg [a](https://site.test/a) [b](https://site.test/b)',
  ],
  ['line breaks', '<p>a<br>b<br><br>c</p><div style="white-space:pre-line">d\ne</div>', 'a\nb\n\nc\n\nd\ne'],
  ['a side note', '<aside>It is ignored on Windows.</aside>', 'It is ignored on Windows.'],
  [
    'a section named like boilerplate',
    '<div class="related"><h2>Related objects</h2><p>They nest.</p></div>',
    '## Related objects\n\nThey nest.',
  ],
  [
    'the source of a quotation',
    '<blockquote><p>Be brief.</p><footer>A writer</footer></blockquote>',
    '> Be brief.\n>\n> A writer',
  ],
  ['horizontal rules', '<p>a</p><hr><hr><p>b</p><hr><p hidden>c</p>d', 'a\n\n---\n\nb\n\n---\n\nd'],
  ['an item that only wraps a list', '<ul><li>a<li><ul><li>b</ul></ul>', '- a\n  - b'],
  ['a flex container', '<div class="flex"><span>left</span><span>right</span></div>', 'left right'],
  [
    'a stray CDATA section and an unclosed frame',
    '<![CDATA[ <p>a<noscript><iframe src="/t"/></noscript><p>b',
    'a\n\nb',
  ],
];
