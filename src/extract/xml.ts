// The parser expands no entity that a DTD declares, so it cannot fetch an external one or amplify a nested one.
import { type Element, isTag, type ParentNode } from 'domhandler';
import { findAll, textContent } from 'domutils';
import { parseDocument } from 'htmlparser2';

/** Returns the root element. Each node has its offsets in `xml`. */
export const parseXmlRoot = (xml: string): Element | undefined =>
  parseDocument(xml, { xmlMode: true, withStartIndices: true, withEndIndices: true }).children.find(isTag);

/** A document chooses its own namespace prefixes, so names are compared without them. */
export const getLocalName = ({ name }: { name: string }): string => name.slice(name.indexOf(':') + 1);

export const listChildren = (parent: ParentNode | null | undefined, localName?: string): Element[] =>
  parent?.children.filter(isTag).filter((child) => !localName || getLocalName(child) === localName) ?? [];

/** @param path Local names, starting with a child of `parent`. */
export const findChild = (parent: Element | undefined, ...path: string[]): Element | undefined =>
  path.reduce((element, localName) => listChildren(element, localName)[0], parent);

export const listDescendants = (parent: Element | undefined, ...localNames: string[]): Element[] =>
  findAll((element) => localNames.includes(getLocalName(element)), parent?.children ?? []);

/** Nearest first. */
export function listAncestors(node: { parent: ParentNode | null }): Element[] {
  const ancestors: Element[] = [];
  for (let { parent } = node; parent && isTag(parent); parent = parent.parent) ancestors.push(parent);
  return ancestors;
}

export function getAttribute(element: Element | undefined, localName: string): string | undefined {
  for (const name in element?.attribs) if (getLocalName({ name }) === localName) return element.attribs[name];
  return undefined;
}

export const getText = (element: Element | undefined): string => (element ? textContent(element).trim() : '');
