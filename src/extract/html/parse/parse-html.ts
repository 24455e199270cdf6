import { decodeHTML } from 'entities/decode';
import { Tokenizer, type TokenizerCallbacks } from 'htmlparser2';
import { ClassHints } from './class-hints.ts';
import {
  type AttributeTable,
  CONTAINS_MAIN,
  DomNode,
  HAS_CLICK_HANDLER,
  HAS_HIDDEN_ATTRIBUTE,
  HAS_ITEMPROP,
  HAS_LABEL_ATTRIBUTE,
  HAS_STYLE,
  IS_ARIA_HIDDEN,
  IS_TOGGLE,
  isBlankText,
  TEXT_NODE,
} from './dom.ts';
import { OpenElementStack } from './open-element-stack.ts';
import {
  getTagByName,
  lookUpTag,
  matchesNameAt,
  TAG_BLOCK,
  TAG_METADATA,
  TAG_NON_TEXT,
  TAG_VOID,
  type Tag,
} from './tags.ts';

export interface HtmlDocument {
  /** The `html` element, whose one child is `body`. */
  root: DomNode;
  body: DomNode;
  /** `title`, `meta`, `link`, `base`, `style` and `script` elements, with their source in `text`. */
  headElements: DomNode[];
  elementsById: Map<string, DomNode>;
  classHintsByText: Map<string, ClassHints>;
  /** Elements that expand or collapse another one. */
  toggles: DomNode[];
  slots: DomNode[];
  shadowRoots: DomNode[];
}

/** A parent's class is read again for each child, so its length is bounded. */
const MAX_CLASS_CHARS = 4000;
const TOGGLE_ATTRIBUTES = ['aria-controls', 'aria-expanded', 'popovertarget'];
const RAW_TEXT_TAG_NAMES = new Set(['xmp', 'plaintext']);
const SUSPENSE_START: Tag = { name: '#suspense', tagFlags: 0, index: 0 };
const SUSPENSE_END: Tag = { name: '#resume', tagFlags: 0, index: 0 };

/** Builds the DOM from the tokenizer's callbacks, whose names htmlparser2 defines. */
class DomBuilder implements TokenizerCallbacks {
  private readonly html: string;
  private readonly isXhtml: boolean;
  readonly document: HtmlDocument;
  private readonly attributeTable: AttributeTable;
  private offsetCount = 0;
  private readonly stack: OpenElementStack;
  /** The open `script`, `style` or `title` element, which receives the next text. */
  private rawTextElement: DomNode | null = null;
  private tag = TEXT_NODE;
  private node: DomNode | null = null;
  private nameStart = 0;
  private nameEnd = 0;
  private valueStart = 0;
  private valueEnd = 0;

  constructor(html: string, isXhtml: boolean) {
    this.html = html;
    this.isXhtml = isXhtml;
    this.attributeTable = { html, offsets: new Int32Array(16) };
    const root = new DomNode(getTagByName('html'));
    const body = root.insertChild(new DomNode(getTagByName('body')));
    this.stack = new OpenElementStack(body);
    this.document = {
      root,
      body,
      headElements: [],
      elementsById: new Map(),
      classHintsByText: new Map(),
      toggles: [],
      slots: [],
      shadowRoots: [],
    };
  }

  isInForeignContext(): boolean {
    return this.stack.svgDepth > 0;
  }

  ontext(start: number, end: number): void {
    const { html } = this;
    const { current } = this.stack;
    if (this.rawTextElement) {
      this.rawTextElement.text += html.slice(start, end);
      return;
    }
    if (this.stack.svgDepth && current.name !== 'title') return;
    let text = html.slice(start, end);
    if (!this.stack.preformattedDepth && html.charCodeAt(start) === 10 && !(current.flags & HAS_STYLE)) {
      // Indentation after a block boundary is not rendered.
      if ((current.lastChild ?? current).tagFlags & TAG_BLOCK && isBlankText(text) && !text.includes('\xa0')) return;
    }
    if (text.includes('&') && !(this.stack.preformattedDepth && RAW_TEXT_TAG_NAMES.has(current.name)))
      text = decodeHTML(text);
    if (current.lastChild?.name === '#text') current.lastChild.text += text;
    else current.insertChild(new DomNode(TEXT_NODE, text));
  }

  onopentagname(start: number, end: number): void {
    const tag = lookUpTag(this.html, start, end);
    this.tag = tag;
    this.node = null;
    if (this.stack.svgDepth && !this.stack.acceptSvgTag(tag)) return;
    const { root, body } = this.document;
    const node =
      tag.name === 'html' && !root.attributeTable
        ? root
        : tag.name === 'body' && !body.attributeTable
          ? body
          : new DomNode(tag);
    node.attributeTable = this.attributeTable;
    node.attributesStart = node.attributesEnd = this.offsetCount;
    this.node = node;
  }

  onattribname(start: number, end: number): void {
    this.nameStart = start;
    this.nameEnd = end;
    this.valueStart = this.valueEnd = 0;
  }

  onattribdata(start: number, end: number): void {
    this.valueStart = start;
    this.valueEnd = end;
  }

  onattribend(): void {
    const { node, attributeTable } = this;
    if (!node) return;
    if (this.offsetCount === attributeTable.offsets.length) {
      const grownOffsets = new Int32Array(this.offsetCount * 4);
      grownOffsets.set(attributeTable.offsets);
      attributeTable.offsets = grownOffsets;
    }
    attributeTable.offsets[this.offsetCount++] = this.nameStart;
    attributeTable.offsets[this.offsetCount++] = this.nameEnd;
    attributeTable.offsets[this.offsetCount++] = this.valueStart;
    attributeTable.offsets[this.offsetCount++] = this.valueEnd;
    node.attributesEnd = this.offsetCount;
    this.indexAttribute(node);
  }

  /** Indexes the attributes that later stages read on every element. The name's length selects the candidates. */
  private indexAttribute(node: DomNode): void {
    const { html, nameStart, document } = this;
    switch (this.nameEnd - nameStart) {
      case 2:
        if (matchesNameAt(html, nameStart, 'id')) node.id = this.readAttributeValue();
        break;
      case 4:
        if (matchesNameAt(html, nameStart, 'role')) node.role = this.readAttributeValue();
        else if (node.name === 'a' && matchesNameAt(html, nameStart, 'name'))
          this.registerId(this.readAttributeValue(), node);
        break;
      case 5:
        if (matchesNameAt(html, nameStart, 'class') && !node.classHints) {
          const text = this.readAttributeValue().slice(0, MAX_CLASS_CHARS);
          node.classHints = document.classHintsByText.getOrInsertComputed(text, () => new ClassHints(text));
          node.hints = node.classHints.hints;
        } else if (matchesNameAt(html, nameStart, 'style') || matchesNameAt(html, nameStart, 'color'))
          node.flags |= HAS_STYLE;
        break;
      case 6:
        if (matchesNameAt(html, nameStart, 'hidden')) node.flags |= HAS_HIDDEN_ATTRIBUTE;
        break;
      case 7:
        if (matchesNameAt(html, nameStart, 'bgcolor')) node.flags |= HAS_STYLE;
        else if (matchesNameAt(html, nameStart, 'onclick')) node.flags |= HAS_CLICK_HANDLER;
        else if (matchesNameAt(html, nameStart, 'popover')) node.flags |= HAS_HIDDEN_ATTRIBUTE;
        // Mintlify writes paragraphs as `span` elements.
        else if (matchesNameAt(html, nameStart, 'data-as') && this.readAttributeValue() === 'p')
          node.role = 'paragraph';
        break;
      case 8:
        if (matchesNameAt(html, nameStart, 'itemprop')) node.flags |= HAS_ITEMPROP;
        break;
      case 10:
        if (matchesNameAt(html, nameStart, 'aria-label')) node.flags |= HAS_LABEL_ATTRIBUTE;
        else if (matchesNameAt(html, nameStart, 'commandfor')) node.flags |= IS_TOGGLE;
        break;
      case 11:
        if (matchesNameAt(html, nameStart, 'aria-hidden') && this.readAttributeValue() === 'true')
          node.flags |= IS_ARIA_HIDDEN;
        else if (matchesNameAt(html, nameStart, 'data-testid')) node.flags |= HAS_LABEL_ATTRIBUTE;
        else if (matchesNameAt(html, nameStart, 'data-toggle')) node.flags |= IS_TOGGLE;
        break;
      case 13:
        for (const name of TOGGLE_ATTRIBUTES) if (matchesNameAt(html, nameStart, name)) node.flags |= IS_TOGGLE;
        break;
      case 14:
        if (matchesNameAt(html, nameStart, 'data-bs-toggle')) node.flags |= IS_TOGGLE;
    }
  }

  private readAttributeValue(): string {
    return this.html.slice(this.valueStart, this.valueEnd);
  }

  private registerId(id: string, node: DomNode): void {
    if (!this.document.elementsById.has(id)) this.document.elementsById.set(id, node);
  }

  onopentagend(): void {
    this.insertElement(false);
  }

  onselfclosingtag(): void {
    // HTML ignores the slash, but `<iframe/>` or `<script/>` would then contain the rest of the page.
    const { name, tagFlags } = this.tag;
    const isForeign = this.stack.svgDepth > 0 || this.stack.mathDepth > 0 || name === 'svg' || name === 'math';
    this.insertElement(
      this.isXhtml || isForeign || (tagFlags & (TAG_METADATA | TAG_NON_TEXT)) !== 0 || name === 'textarea',
    );
  }

  private insertElement(isSelfClosed: boolean): void {
    const { node, tag, document } = this;
    const { name, tagFlags } = tag;
    if (!node || name === 'html' || name === 'body' || name === 'head') return;
    if (tagFlags & TAG_METADATA && !this.stack.svgDepth) {
      if (!(tagFlags & TAG_VOID) && !isSelfClosed) this.rawTextElement = node;
      // MathJax 2 stores each formula's source in a script.
      if (name === 'script' && node.getAttribute('type')?.startsWith('math/')) this.stack.current.insertChild(node);
      else document.headElements.push(node);
      if (this.stack.current !== document.body) this.linkSiblingElement(node);
      return;
    }
    this.stack.closeImpliedElements(tag);
    this.stack.current.insertChild(node);
    this.linkSiblingElement(node);
    if (node.id) this.registerId(node.id, node);
    if (node.flags & (IS_TOGGLE | HAS_CLICK_HANDLER)) document.toggles.push(node);
    if (name === 'slot') document.slots.push(node);
    else if (
      name === 'template' &&
      !this.stack.isFull &&
      (node.getAttribute('shadowrootmode') ?? node.getAttribute('shadowroot'))
    )
      document.shadowRoots.push(node);
    else if (name === 'main' || node.role === 'main') {
      let ancestor: DomNode | null = node;
      for (; ancestor && !(ancestor.flags & CONTAINS_MAIN); ancestor = ancestor.parent) ancestor.flags |= CONTAINS_MAIN;
    }
    if (!(tagFlags & TAG_VOID || isSelfClosed)) this.stack.pushElement(node, tag);
  }

  private linkSiblingElement(node: DomNode): void {
    const parent = this.stack.current;
    node.previousElement = parent.lastElementChild;
    node.elementIndex = (node.previousElement?.elementIndex ?? 0) + 1;
    parent.lastElementChild = node;
  }

  onclosetag(start: number, end: number): void {
    if (this.rawTextElement) this.rawTextElement = null;
    else this.stack.handleEndTag(lookUpTag(this.html, start, end));
  }

  /** React delimits with comments the placeholder that streamed content will replace. */
  oncomment(start: number, end: number, terminatorLength: number): void {
    if (end - terminatorLength - start > 2) return;
    const text = this.html.slice(start, end - terminatorLength);
    if (text[0] === '$') this.stack.current.insertChild(new DomNode(SUSPENSE_START));
    else if (text === '/$') this.stack.current.insertChild(new DomNode(SUSPENSE_END));
  }

  oncdata(start: number, end: number, terminatorLength: number): void {
    this.stack.current.insertChild(new DomNode(TEXT_NODE, this.html.slice(start, end - terminatorLength)));
  }

  onattribentity(): void {}
  ondeclaration(): void {}
  onend(): void {}
  onprocessinginstruction(): void {}
  ontextentity(): void {}
}

export function parseHtml(markup: string): HtmlDocument {
  const isXhtml = /^\s*<\?xml/.test(markup);
  // In HTML this opens a comment that ends at the next `>`, but the tokenizer would wait for `]]>`.
  // `includes` finds a short string that starts with a rare character several times faster.
  const html = isXhtml || !markup.includes('[CDATA') ? markup : markup.replaceAll('<![CDATA[', '<!CDATA[');
  const builder = new DomBuilder(html, isXhtml);
  // Entities are decoded later, and only in the text that is read.
  const tokenizer = new Tokenizer({ decodeEntities: false, recognizeSelfClosing: true }, builder);
  tokenizer.write(html);
  tokenizer.end();
  return builder.document;
}
