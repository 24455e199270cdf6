/** A manual in `.ci/install/40-manuals`, with CSS selectors for its generator's markup. */
export interface Manual {
  /** The name of its directory. */
  name: string;
  generator: string;
  /** Highlighted source files and generated keyword indexes, which are not pages of the manual. */
  excludedPaths?: RegExp;
  content: string;
  /** Navigation inside `content`, which may be kept or dropped. */
  ignored?: string;
  /** The element that names the page. The title must contain its text, apart from `titleAffix`. */
  title: string;
  titleAffix?: RegExp;
  signatures?: string;
  /** Defaults to the innermost `pre` elements. */
  code?: string;
  deprecations?: string;
  /** The entries of a contents page. */
  links?: string;
  /** Text outside `content` that must be dropped. */
  boilerplate?: string;
}

const SPHINX = {
  generator: 'Sphinx',
  excludedPaths: /^_|genindex|^search|py-modindex/,
  signatures: 'dt.sig',
  deprecations: 'div.deprecated',
  links: '.toctree-wrapper a:not([href^="#"])',
};
const RUSTDOC = {
  generator: 'rustdoc',
  content: '#main-content',
  title: '#main-content h1',
  titleAffix: /^.*(?:::|\s)(?=\S)/s,
  signatures: '.code-header',
  deprecations: '.stab.deprecated',
  links: '.item-table .item-name > a, .item-table .item-left > a',
  boilerplate: '.sidebar-elems',
};

export const MANUALS: Manual[] = [
  { ...SPHINX, name: 'django', content: '#yui-main', title: '#yui-main h1', boilerplate: '#global-nav, #sidebar h3' },
  { ...SPHINX, name: 'python', content: 'div.body', title: 'div.body h1', boilerplate: 'div.footer, div.related' },
  { ...RUSTDOC, name: 'rust' },
  { ...RUSTDOC, name: 'cargo-api' },
  {
    name: 'cargo',
    generator: 'mdBook',
    excludedPaths: /^(?:print|toc)\./,
    content: 'main',
    title: 'main :is(h1, h2, h3, h4, h5, h6)',
    boilerplate: '#theme-list, .menu-title',
  },
  {
    name: 'drf',
    generator: 'MkDocs',
    content: '#main-content',
    ignored: '.modal',
    title: '#main-content h1',
    boilerplate: 'footer, .navbar',
  },
  {
    name: 'postgresql',
    generator: 'DocBook',
    excludedPaths: /bookindex/,
    content: 'body > div:not(.navheader, .navfooter)',
    title: '.navheader th',
    titleAffix: /^(?:Chapter|Part|Appendix)?\s?[\dA-Z.]+\.\s/,
    signatures: '.func_signature',
    links: '.toc a:not([href*="#"])',
    boilerplate: '.navfooter',
  },
  {
    name: 'git',
    generator: 'AsciiDoc',
    content: '#content',
    title: 'h1',
    titleAffix: /Manual Page/,
    signatures: 'dt.hdlist1',
    boilerplate: '#footer-text',
  },
  {
    name: 'node',
    generator: 'Node.js doctool',
    excludedPaths: /^(?:all|index)\./,
    content: '#apicontent',
    title: '#apicontent :is(h1, h2, h3, h4, h5, h6)',
    signatures: ':is(h1, h2, h3, h4, h5, h6) > code',
    code: 'pre > code, pre:not(:has(code))',
    deprecations: '.api_stability_0',
    boilerplate: '#column2, #gtoc',
  },
  {
    name: 'commons-lang',
    generator: 'Javadoc',
    content: 'main',
    title: 'h1',
    titleAffix: /^.*?(?:Class|Interface|Enum|Package|Type|Hierarchy For Package)\s+(?:Class |Interface )?|<.*/gs,
    signatures: '.member-signature, .type-signature',
    deprecations: '.deprecation-block',
    boilerplate: '.top-nav, footer',
  },
  {
    name: 'jsoncpp',
    generator: 'Doxygen',
    excludedPaths: /_source\.|^(?:functions|globals|namespacemembers)/,
    content: '.contents',
    title: '.headertitle .title',
    signatures: 'table.memname, .memItemRight',
    ignored: '.ttc',
    code: 'div.fragment, pre',
    deprecations: 'dl.deprecated',
    links: 'table.directory a.el',
    boilerplate: 'address.footer',
  },
  {
    name: 'glib',
    generator: 'GTK-Doc',
    excludedPaths: /^api-index/,
    content: 'body > div:not(.footer)',
    ignored: '.listing_lines',
    title: '.refnamediv .refentrytitle, :is(h1, h2, h3, h4, h5, h6)',
    signatures: '.function_name',
    deprecations: 'div.warning',
    links: '.toc a:not([href*="#"])',
    boilerplate: 'div.footer',
  },
  {
    name: 'gsk',
    generator: 'GI-DocGen',
    content: '#main',
    title: 'h1',
    signatures: '.docblock > h6',
    boilerplate: '.generator',
  },
  {
    name: 'aeson',
    generator: 'Haddock',
    excludedPaths: /^src|^doc-index/,
    content: '#content',
    ignored: '#synopsis, #table-of-contents',
    title: '#module-header .caption',
    signatures: 'p.src',
    deprecations: 'div.warning',
    boilerplate: '#footer, #page-menu',
  },
  {
    name: 'octave',
    generator: 'Texinfo',
    excludedPaths: /^XREF|Index\./,
    content: 'body:has(:is(h1, h2, h3, h4, h5, h6))',
    ignored: 'div.header, div.footnote > :is(h4, h5)',
    title: ':is(h1, h2, h3, h4, h5, h6)',
    titleAffix: /^(?:Appendix )?[\dA-Z][\d.]* /,
    signatures: 'dl.def > dt',
    links: '.section-toc a',
    boilerplate: 'div.header',
  },
  {
    name: 'apache',
    generator: 'httpd XSLT',
    content: '#page-content',
    ignored: '#quickview, .toplang',
    title: 'h1',
    titleAffix: /^Apache (?:Module|MPM) /,
    signatures: 'table.directive td > code',
    boilerplate: '#footer, #page-header .menu',
  },
];
