export const TAG_BLOCK = 1;
export const TAG_VOID = 2;
/** Its start tag closes an open `p`. */
export const TAG_CLOSES_PARAGRAPH = 4;
/** An end tag inside it cannot close an element outside it. */
export const TAG_SCOPE = 8;
export const TAG_HEADING = 16;
export const TAG_TABLE_PART = 32;
/** Its content is not rendered as text. */
export const TAG_NON_TEXT = 64;
/** Whitespace in it may be significant. */
export const TAG_PREFORMATTED = 128;
/** It holds document metadata, and is not inserted into the tree. */
export const TAG_METADATA = 256;

export interface Tag {
  name: string;
  tagFlags: number;
  /** A unique number for a known tag, or 0 for an unknown one. */
  index: number;
}

const FLOW_BLOCK = TAG_BLOCK | TAG_CLOSES_PARAGRAPH;
const TAG_NAMES_BY_FLAGS: [number, string][] = [
  [0, 'a abbr b bdi big cite del dfn em font i ins kbd label mark math nobr noscript q ruby s samp slot small span'],
  [0, 'strike strong sub sup svg time tt u var picture'],
  [
    FLOW_BLOCK,
    'address article aside blockquote center dd details dialog dir div dl dt fieldset figcaption figure footer',
  ],
  [FLOW_BLOCK, 'form header hgroup li main menu nav ol p search section summary ul'],
  [TAG_BLOCK, 'body html legend'],
  [FLOW_BLOCK | TAG_HEADING, 'h1 h2 h3 h4 h5 h6'],
  [FLOW_BLOCK | TAG_PREFORMATTED, 'pre listing xmp plaintext'],
  [TAG_PREFORMATTED, 'code textarea'],
  [FLOW_BLOCK | TAG_VOID, 'hr'],
  [TAG_VOID, 'br img input'],
  [TAG_VOID | TAG_NON_TEXT, 'area col embed frame param source track wbr'],
  [TAG_VOID | TAG_METADATA, 'base link meta'],
  [TAG_METADATA, 'script style title'],
  [FLOW_BLOCK | TAG_SCOPE | TAG_TABLE_PART, 'table'],
  [TAG_BLOCK | TAG_TABLE_PART, 'tbody tfoot thead tr'],
  [TAG_BLOCK | TAG_SCOPE | TAG_TABLE_PART, 'caption td th'],
  [TAG_SCOPE, 'template'],
  [0, 'button head object'],
  [TAG_NON_TEXT, 'audio canvas colgroup datalist iframe map noembed noframes optgroup option rp select video'],
];

const HASH_TABLE_SIZE = 1024;
const tagHashTable: (Tag | undefined)[] = new Array(HASH_TABLE_SIZE).fill(undefined);
const mixSlotHash = (hash: number, code: number): number => (hash * 33 + (code | 32)) & (HASH_TABLE_SIZE - 1);

/** Property keys are interned. While every tag name is, comparing one with a literal compares two pointers. */
const internString = (text: string): string => Object.keys({ __proto__: null, [text]: 0 })[0] as string;

let tagCount = 1;
for (const [tagFlags, names] of TAG_NAMES_BY_FLAGS) {
  for (const name of names.split(' ').map(internString)) {
    let slot = 0;
    for (let i = 0; i < name.length; i++) slot = mixSlotHash(slot, name.charCodeAt(i));
    while (tagHashTable[slot]) slot = (slot + 1) & (HASH_TABLE_SIZE - 1);
    tagHashTable[slot] = { name, tagFlags: tagFlags, index: tagCount++ };
  }
}

/** Whether `source` has the lowercase `name` at offset `start`, ignoring case. */
export function matchesNameAt(source: string, start: number, name: string): boolean {
  for (let i = 0; i < name.length; i++) if ((source.charCodeAt(start + i) | 32) !== name.charCodeAt(i)) return false;
  return true;
}

/** Returns the tag named by `source` from `start` to `end`. A known tag is found without allocating a string. */
export function lookUpTag(source: string, start: number, end: number): Tag {
  let slot = 0;
  for (let i = start; i < end; i++) slot = mixSlotHash(slot, source.charCodeAt(i));
  for (let tag = tagHashTable[slot]; tag; tag = tagHashTable[slot]) {
    if (tag.name.length === end - start && matchesNameAt(source, start, tag.name)) return tag;
    slot = (slot + 1) & (HASH_TABLE_SIZE - 1);
  }
  return { name: internString(source.slice(start, end).toLowerCase()), tagFlags: 0, index: 0 };
}

export const getTagByName = (name: string): Tag => lookUpTag(name, 0, name.length);
