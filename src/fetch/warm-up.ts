// A server's first conversion runs in V8's interpreter, and takes ten times as long as a later one.
import { resolveConfig } from '../config/settings.ts';
import { CallContext } from '../core/call-context.ts';
import { createDocumentWorkerPool } from '../core/worker-pool.ts';
import { convertPage } from './convert-page.ts';
import { encodeLinks } from './links/link-codes.ts';
import { renderView } from './view.ts';

const SAMPLE_URL = new URL('https://example.com/docs/sample.html');
const SAMPLE_TIMEOUT_MS = 10_000;
const SECTION_COUNT = 12;

const buildSection = (index: number): string => `
<section id="part-${index}">
<h2>Part ${index}<a class="headerlink" href="#part-${index}" title="Link">¶</a></h2>
<p>The <a class="reference" href="other.html#item-${index}"><code class="literal"><span>item_${index}</span></code></a>
  option isn’t <em>required</em>, and takes ${index} values &lt; 100. <strong>See</strong> <a href="/guide/">the guide</a>:</p>
<div class="highlight language-js"><pre><code><span class="k">const</span> <span class="n">size</span> = ${index};
<span class="c">// A comment.</span></code></pre></div>
<dl class="function"><dt class="sig"><span class="name">read</span>(<em>path</em>)</dt><dd><p>Reads *one* file.<br>More.</p></dd></dl>
<div class="admonition note"><p class="admonition-title">Note</p><p style="color: #333">This is a note, in one sentence.</p></div>
<ul><li><p>The first item.</p></li><li>The <b>second</b> item.</li></ul>
<table><tr><th>Name</th><th>Default</th></tr><tr><td><code>limit</code></td><td>${index}</td></tr></table>
<div hidden>Hidden.</div><!-- A comment. --><img src="a.png" alt="A diagram"><svg aria-hidden="true"><path d="M0 0"/></svg>
</section>`;

/** A page with the markup that is usual in documentation. */
function buildSamplePage(): string {
  const indexes = Array.from({ length: SECTION_COUNT }, (_, index) => index);
  const menu = indexes.map((index) => `<li class="item"><a href="/docs/${index}/">Chapter ${index}</a></li>`).join('');
  return `<!doctype html><html lang="en"><head><meta charset="utf-8"><title>Sample — Manual</title>
<link rel="stylesheet" href="a.css"><style>.menu { display: flex }</style><script src="a.js"></script></head>
<body><nav class="menu" role="navigation" aria-label="Main"><ul>${menu}</ul><form><input name="q"><button>Go</button></form></nav>
<main><h1>Sample</h1>${indexes.map(buildSection).join('')}</main><footer>© Sample</footer></body></html>`;
}

/** Converts and formats a built-in page, without I/O. Resolves to its first page of text. */
export async function convertSamplePage(): Promise<string | undefined> {
  const headers = { 'content-type': 'text/html' };
  const page = { url: SAMPLE_URL, status: 200, headers, body: Buffer.from(buildSamplePage()), isPrivate: false };
  const context = { config: resolveConfig({}), workers: createDocumentWorkerPool() };
  const converted = await CallContext.run(SAMPLE_TIMEOUT_MS, {}, (call) => convertPage(page, 'direct', context, call));
  if (!converted.ok || converted.value.kind !== 'content') return undefined;
  const view = await renderView(converted.value.mainContent.markdown, { size: 's' }, SAMPLE_URL.href);
  return view.ok ? encodeLinks(view.value.markdown, SAMPLE_URL.href) : undefined;
}
