import { type DomNode, TEXT_NODE } from '../parse/dom.ts';

/**
 * Cloudflare XOR-encodes any text that resembles an email address, including `react@18.2.0`; the first byte is the
 * key. Converts such an element to a text node, and returns whether it did.
 */
export function decodeObfuscatedEmail(node: DomNode): boolean {
  const hex = node.className === '__cf_email__' && node.getAttribute('data-cfemail');
  if (!hex) return false;
  const bytes = Buffer.from(hex, 'hex');
  const decoded = bytes.subarray(1).map((byte) => byte ^ (bytes[0] as number));
  node.convertToLeaf(TEXT_NODE, Buffer.from(decoded).toString());
  return true;
}
