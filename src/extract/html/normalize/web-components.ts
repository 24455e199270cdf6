import { type DomNode, findClosest } from '../parse/dom.ts';
import type { HtmlDocument } from '../parse/parse-html.ts';

/** Renders each declarative shadow root inside its host, with the host's children moved into their slots. */
export function attachShadowRoots({ shadowRoots, slots }: HtmlDocument): void {
  if (!shadowRoots.length) return;
  const slotsByRoot = new Map(shadowRoots.map((root) => [root, new Map<string, DomNode>()]));
  for (const slot of slots) {
    const root = findClosest(slot, (node) => slotsByRoot.has(node));
    if (root) slotsByRoot.get(root)?.getOrInsert(slot.getAttribute('name') ?? '', slot);
  }
  for (const [root, slotsByName] of slotsByRoot) {
    const filledSlots = new Set<DomNode>();
    for (let child = root.parent?.firstChild ?? null, next = child; child; child = next) {
      next = child.next;
      if (child === root) continue;
      const slot = slotsByName.get(child.getAttribute('slot') ?? '');
      if (slot && !filledSlots.has(slot) && (child.name !== '#text' || child.text.trim())) {
        slot.removeChildren();
        filledSlots.add(slot);
      }
      if (slot) slot.insertChild(child);
      else child.remove();
    }
    root.setTagName('span');
  }
}

/** Does what React's streaming script does: moves the content of the hidden element `S:n` to template `B:n` or `P:n`. */
export function fillSuspensePlaceholder(template: DomNode, { elementsById }: HtmlDocument): void {
  const segmentId = template.id.replace(/[BP](?=:[\da-f]+$)/, 'S');
  const segment = segmentId === template.id ? undefined : elementsById.get(segmentId);
  if (!segment || findClosest(template, (node) => node === segment, Infinity)) return;
  elementsById.delete(segmentId);
  if (template.previous?.name === '#suspense') {
    // Remove the fallback content, up to the end of this Suspense boundary.
    let depth = 1;
    for (let node = template.next; node; node = node.next) {
      depth += node.name === '#suspense' ? 1 : node.name === '#resume' ? -1 : 0;
      if (!depth) break;
      node.remove();
    }
  }
  const { parent, next } = template;
  while (segment.firstChild) parent?.insertChild(segment.firstChild, next);
}
