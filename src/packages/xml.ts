import { type Document, type Element, isTag } from 'domhandler';
import { textContent } from 'domutils';
import { parseDocument } from 'htmlparser2';

export type XmlNode = Document | Element;

export const parseXml = (text: string): XmlNode => parseDocument(text, { xmlMode: true });

/** @param path Element names separated by slashes, starting with a child of `root`. */
export function findXmlElements(root: XmlNode | undefined, path: string): XmlNode[] {
  const findChildren = (nodes: XmlNode[], name: string): XmlNode[] =>
    nodes.flatMap(({ children }) => children.filter(isTag).filter((child) => child.name === name));
  return path
    .split('/')
    .filter(Boolean)
    .reduce(findChildren, root ? [root] : []);
}

export function getXmlText(root: XmlNode | undefined, path = ''): string | undefined {
  const [element] = findXmlElements(root, path);
  return (element && textContent(element).trim()) || undefined;
}
