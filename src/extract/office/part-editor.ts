// anydoc reports neither visibility nor fonts, and has no slide boundaries. So each XML part is edited before anydoc
// reads it: hidden content is removed, and markers, which are text that `write-html.ts` recognizes, carry the rest.
import type { ChildNode, Element } from 'domhandler';

/** Code points of the private use plane 16, which no font assigns. */
export const MARKERS = {
  codeBlock: '\u{10ff00}',
  slide: '\u{10ff01}',
  inlineTag: '\u{10ff02}',
  listDepth: '\u{10ff03}',
  anchor: '\u{10ff04}',
};

type InlineTag = 'code' | 'sup' | 'sub';

/** A marker's value is hexadecimal, so that no whitespace rule changes it. */
export const encodeMarker = (marker: string, value: string): string =>
  `${marker}${Buffer.from(value).toString('hex')};`;
export function decodeMarker(marker: string, text: string): string | undefined {
  const digits = text.includes(marker) ? new RegExp(`${marker}([\\da-f]*);`, 'u').exec(text)?.[1] : undefined;
  return digits === undefined ? undefined : Buffer.from(digits, 'hex').toString();
}

/** As in HTML, text of at most this many points is unreadable. */
export const MAX_UNREADABLE_POINTS = 2;
export const isMonospaceFont = (name = ''): boolean =>
  /mono(?!type)|courier|consol|menlo|monaco|cascadia|\bcode\b|typewriter/i.test(name);

/** Collects edits to one XML part, by the offsets of its nodes. */
export class PartEditor {
  readonly xml: string;
  readonly #edits: { start: number; end: number; text: string }[] = [];

  constructor(xml: string) {
    this.xml = xml;
  }

  replaceNode({ startIndex, endIndex }: ChildNode, text: string): void {
    this.#edits.push({ start: startIndex ?? 0, end: (endIndex ?? 0) + 1, text });
  }

  insertBefore({ startIndex }: ChildNode, text: string): void {
    this.#edits.push({ start: startIndex ?? 0, end: startIndex ?? 0, text });
  }

  insertAfter({ endIndex }: ChildNode, text: string): void {
    this.#edits.push({ start: (endIndex ?? 0) + 1, end: (endIndex ?? 0) + 1, text });
  }

  /** Marks the content of `parent` as that of the inline HTML element `tag`. */
  wrapContent({ firstChild, lastChild }: Element, tag: InlineTag): void {
    if (firstChild) this.insertBefore(firstChild, encodeMarker(MARKERS.inlineTag, `<${tag}>`));
    if (lastChild) this.insertAfter(lastChild, encodeMarker(MARKERS.inlineTag, `</${tag}>`));
  }

  /** Returns the edited XML. An edit inside a replaced node is ignored. */
  applyEdits(): string {
    const isInsertion = ({ start, end }: { start: number; end: number }): number => Number(start === end);
    const edits = this.#edits.toSorted(
      (left, right) => left.start - right.start || isInsertion(right) - isInsertion(left) || right.end - left.end,
    );
    let [xml, offset] = ['', 0];
    for (const { start, end, text } of edits) {
      if (start < offset) continue;
      xml += this.xml.slice(offset, start) + text;
      offset = end;
    }
    return xml + this.xml.slice(offset);
  }
}

/** @param offset The distance of a text from the baseline, positive if it is above. */
export const getScriptTag = (offset: number): InlineTag | undefined =>
  offset ? (offset > 0 ? 'sup' : 'sub') : undefined;

/** Returns the namespace prefix of `element` with its colon, for new elements of the same namespace. */
export const getPrefix = ({ name }: Element): string => name.slice(0, name.indexOf(':') + 1);
