// Bit flags for what the words of a class or id suggest. A hint selects candidates and never decides alone.
export const HINT_SCREEN_READER = 1;
export const HINT_COLLAPSIBLE = 1 << 1;
export const HINT_TAB_LIST = 1 << 2;
export const HINT_CODE = 1 << 3;
export const HINT_LINE = 1 << 4;
export const HINT_GUTTER = 1 << 5;
export const HINT_COPY_BUTTON = 1 << 6;
export const HINT_MATH = 1 << 7;
export const HINT_CALLOUT = 1 << 8;
export const HINT_ICON = 1 << 9;
export const HINT_PERMALINK = 1 << 10;
export const HINT_SIGNATURE = 1 << 11;
export const HINT_FOOTNOTE = 1 << 12;
export const HINT_TITLE = 1 << 13;
export const HINT_DISPLAY_BLOCK = 1 << 14;
export const HINT_BYLINE = 1 << 15;
export const HINT_DATE = 1 << 16;
export const HINT_POST = 1 << 17;
export const HINT_COMMENT = 1 << 18;
export const HINT_BOILERPLATE = 1 << 19;
export const HINT_PROMOTION = 1 << 20;
export const HINT_CONTENT = 1 << 21;
export const HINT_PRODUCT = 1 << 22;
export const HINT_CAPTION = 1 << 23;
export const HINT_HIDDEN = 1 << 24;
export const HINT_CARD = 1 << 25;
export const HINT_OVERLAY = 1 << 26;
export const HINT_ANIMATED = 1 << 27;
export const HINT_UTILITY = 1 << 28;
export const HINT_ANSWER = 1 << 29;
export const HINT_BADGE = 1 << 30;

/** A keyword matches one word of a class name. With a leading dot, it matches only the whole class name. */
const HINT_KEYWORDS: [number, string][] = [
  [
    HINT_SCREEN_READER,
    '.sr-only .sronly .u-sr-only .visually-hidden .visuallyhidden .u-visually-hidden .screen-reader-text',
  ],
  [
    HINT_SCREEN_READER,
    '.screen-reader-only .screenreader .show-for-sr .offscreen .a-offscreen .assistive-text .element-invisible',
  ],
  [HINT_UTILITY, '.hidden .invisible .d-none .font-mono whitespace bg through strikethrough .strike .struck'],
  [HINT_BADGE, 'badge pill chip lozenge'],
  [HINT_ANSWER, '.answer .question .answers'],
  [HINT_ANIMATED, 'animate animated animation fade fadein reveal aos wow'],
  [HINT_COLLAPSIBLE, 'tab tabs tabbed tabpanel tabcontent pane accordion collapse collapsed collapsible spoiler faq'],
  [
    HINT_COLLAPSIBLE,
    'toggle expandable disclosure slide carousel readmore .read-more .more-text .mw-collapsible-content',
  ],
  [
    HINT_TAB_LIST,
    '.tabs .tabbed-labels .nav-tabs .tab-list .tablist .tab-nav .tab-buttons switcher .tab-labels .tabs-nav .tab',
  ],
  [
    HINT_CODE,
    'code codeblock highlight syntaxhighlighter sourcecode programlisting codehilite hljs chroma shiki .mermaid',
  ],
  [
    HINT_CODE,
    'prettyprint .fragment .cm-content .view-lines .literal-block .ace_text-layer .crayon-pre .terminal .dp-highlighter',
  ],
  [HINT_LINE, 'line codeline'],
  [HINT_GUTTER, 'gutter gutters lineno linenos linenum linenumber linenodiv ln lnt gl num nums number numbers'],
  [HINT_COPY_BUTTON, 'copy clipboard copybtn copybutton'],
  [
    HINT_MATH,
    'math katex mathjax latex tex arithmatex equation formula mjx .mathjax_preview .mathjax_display .mathjax',
  ],
  [HINT_CALLOUT, 'admonition admonitionblock callout alert notecard .note .warning .tip .caution .important .danger'],
  [HINT_CALLOUT, '.custom-block .starlight-aside .hint .notice .versionadded .versionchanged .deprecated'],
  [HINT_CALLOUT, '.confluence-information-macro .deprecation-block'],
  [HINT_ICON, 'icon icons symbols emoji fa octicon glyphicon bi'],
  [HINT_PERMALINK, 'headerlink permalink anchor anchorjs .hash-link .mw-editsection .viewcode-link .src .srclink'],
  [HINT_SIGNATURE, 'signature signaturecontainer .sig .code-header'],
  [HINT_FOOTNOTE, 'footnote footnotes fn fnref noteref backlink backref'],
  [HINT_TITLE, 'title heading headline'],
  [HINT_DISPLAY_BLOCK, '.block .d-block .flex .d-flex .grid'],
  [HINT_BYLINE, 'author byline username creator poster'],
  [HINT_DATE, 'date published pubdate timestamp'],
  [HINT_POST, 'post answer message reply question topic thread cooked postbody'],
  [HINT_COMMENT, 'comment comments commentlist disqus respond'],
  [HINT_BOILERPLATE, 'navheader navigation sidebar breadcrumb breadcrumbs masthead pagination pager toc'],
  [HINT_PROMOTION, 'related share sharing social newsletter subscribe promo ad ads advert advertisement sponsored'],
  [HINT_PROMOTION, 'recommended recommendations popular trending cta signup'],
  [HINT_CONTENT, 'content article entry prose markdown body story main rte richtext wysiwyg'],
  [HINT_PRODUCT, 'product products price cart sku'],
  [HINT_CAPTION, 'caption credit figcaption'],
  [HINT_HIDDEN, '.hidden .hide .d-none .is-hidden .invisible mobile'],
  [HINT_CARD, 'card teaser tile item excerpt'],
  [HINT_OVERLAY, 'modal popup cookie cookies consent dialog drawer overlay gdpr dropdown tooltip'],
];

/** One FNV-1a step. Hashes are limited to 30 bits, which V8 stores without boxing. */
export const mixHash = (hash: number, code: number): number => Math.imul(hash ^ code, 0x01000193) & 0x3fffffff;
export const WORD_HASH_SEED = 0x011c9dc5;
export const NAME_HASH_SEED = 0x2545f491;

export function hashIgnoringCase(text: string, seed: number, start = 0, end = text.length): number {
  let hash = seed;
  for (let i = start; i < end; i++) hash = mixHash(hash, text.charCodeAt(i) | 32);
  return hash;
}

function buildHintTable(): Map<number, number> {
  const hints = new Map<number, number>();
  for (const [hint, keywords] of HINT_KEYWORDS) {
    for (const keyword of keywords.split(' ')) {
      const hash =
        keyword[0] === '.' ? hashIgnoringCase(keyword, NAME_HASH_SEED, 1) : hashIgnoringCase(keyword, WORD_HASH_SEED);
      hints.set(hash, (hints.get(hash) ?? 0) | hint);
    }
  }
  return hints;
}

const HINTS_BY_HASH = buildHintTable();

/** Packs the last six letters of a word into an integer, five bits each. */
const appendToSuffix = (suffix: number, code: number): number => ((suffix << 5) | (code & 31)) & 0x3fffffff;
const packSuffix = (word: string): number =>
  [...word].reduce((suffix, letter) => appendToSuffix(suffix, letter.charCodeAt(0)), 0);
const [NAV, MENU, NAVBAR, FOOTER, CRUMBS] = ['nav', 'menu', 'navbar', 'footer', 'crumbs'].map(packSuffix);

/** Boilerplate class names are often compounds, such as `topnav` or `pagefooter`. */
const hasBoilerplateSuffix = (suffix: number): boolean =>
  (suffix & 0x7fff) === NAV ||
  (suffix & 0xfffff) === MENU ||
  suffix === NAVBAR ||
  suffix === FOOTER ||
  suffix === CRUMBS;

/** A parsed class attribute or id, shared by all elements that have the same value. */
export class ClassHints {
  readonly text: string;
  /** Hashes of the space-separated names. */
  readonly nameHashes: number[] = [];
  /** Hashes of the words in the names: `postBody-2` has `post` and `body`. */
  readonly wordHashes: number[] = [];
  readonly hints: number;
  /** A hash of the words of the first two names, equal for similarly styled elements. */
  readonly signatureHash: number;

  constructor(text: string) {
    this.text = text;
    let nameHash = NAME_HASH_SEED;
    let wordHash = WORD_HASH_SEED;
    let suffix = 0;
    let isAfterLowercase = false;
    let hints = 0;
    let signatureHash = 0;
    for (let i = 0; i <= text.length; i++) {
      const code = i < text.length ? text.charCodeAt(i) : 32;
      const isLowercase = code >= 97 && code <= 122;
      const isUppercase = code >= 65 && code <= 90;
      if (!isLowercase && (isAfterLowercase || !isUppercase) && wordHash !== WORD_HASH_SEED) {
        this.wordHashes.push(wordHash);
        hints |= HINTS_BY_HASH.get(wordHash) ?? (hasBoilerplateSuffix(suffix) ? HINT_BOILERPLATE : 0);
        if (this.nameHashes.length < 2) signatureHash = mixHash(signatureHash, wordHash);
        wordHash = WORD_HASH_SEED;
        suffix = 0;
      }
      if (isLowercase || isUppercase) {
        wordHash = mixHash(wordHash, code | 32);
        suffix = appendToSuffix(suffix, code);
      }
      isAfterLowercase = isLowercase;
      if (code > 32) nameHash = mixHash(nameHash, code | 32);
      else if (nameHash !== NAME_HASH_SEED) {
        this.nameHashes.push(nameHash);
        hints |= HINTS_BY_HASH.get(nameHash) ?? 0;
        nameHash = NAME_HASH_SEED;
      }
    }
    this.hints = hints;
    this.signatureHash = signatureHash;
  }

  hasClass(name: string): boolean {
    const { text } = this;
    for (let offset = text.indexOf(name); offset >= 0; offset = text.indexOf(name, offset + name.length)) {
      if (!(text.charCodeAt(offset - 1) > 32 || text.charCodeAt(offset + name.length) > 32)) return true;
    }
    return false;
  }
}
