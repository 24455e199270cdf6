import {
  CONTAINS_TOGGLE,
  createLabel,
  type DomNode,
  findClosest,
  findDescendant,
  findDescendants,
  findNonBlankSibling,
  getChildElements,
  getTextContent,
  HAS_HIDDEN_ATTRIBUTE,
  IS_COLLAPSED,
  IS_LABEL,
  IS_TOGGLE,
} from '../parse/dom.ts';
import type { HtmlDocument } from '../parse/parse-html.ts';
import { TAG_BLOCK, TAG_HEADING } from '../parse/tags.ts';

function findControlledPanel(toggle: DomNode, { elementsById }: HtmlDocument): DomNode | undefined {
  const id =
    toggle.getAttribute('aria-controls') ??
    toggle.getAttribute('popovertarget') ??
    toggle.getAttribute('commandfor') ??
    /(?:toggle|show|expand|reveal|ById|\$)\w{0,20}\(\s*['"]#?([\w-]+)['"]/i.exec(
      toggle.getAttribute('onclick') ?? '',
    )?.[1];
  const href =
    toggle.getAttribute('data-bs-target') ?? toggle.getAttribute('data-target') ?? toggle.getAttribute('href');
  return (
    (id ? elementsById.get(id) : undefined) ??
    (href?.[0] === '#' ? elementsById.get(href.slice(1)) : undefined) ??
    elementsById.get(toggle.getAttribute('data-tab') ?? '')
  );
}

/** Sets `IS_COLLAPSED` on each element that a toggle button shows, and `CONTAINS_TOGGLE` around the button. */
export function markCollapsedPanels(page: HtmlDocument): void {
  for (const toggle of page.toggles) {
    let panel: DomNode | null | undefined = findControlledPanel(toggle, page);
    if (toggle.getAttribute('aria-expanded') === 'false')
      panel ??= findNonBlankSibling(toggle.next) ?? findNonBlankSibling(toggle.parent?.next ?? null);
    if (panel) panel.flags |= IS_COLLAPSED;
    for (let node: DomNode | null = toggle, level = 0; node && level < 5; node = node.parent, level++)
      node.flags |= CONTAINS_TOGGLE;
  }
}

/** Whether the hidden `node` is the second of two children, of which the first is a button, heading or question. */
export function isAccordionBody(node: DomNode): boolean {
  const header = node.tagFlags & TAG_BLOCK && node.name !== 'p' && findNonBlankSibling(node.previous, 'previous');
  if (!header || header.name === 'p' || header.name === '#text') return false;
  if (findNonBlankSibling(header.previous, 'previous') || findNonBlankSibling(node.next)) return false;
  const text = getTextContent(header, 200);
  if (!text || text.length >= 200) return false;
  const isButton = ({ name, role, flags }: DomNode): unknown =>
    name === 'button' || role === 'button' || flags & IS_TOGGLE;
  if (isButton(header) || text.endsWith('?')) return true;
  return findDescendant(header, (inner) => isButton(inner) || inner.tagFlags & TAG_HEADING, 12) !== null;
}

/** Labels `panel` from a `label` element directly before it, or from one of its attributes. */
export function addPanelLabel(panel: DomNode): void {
  const { className, role, firstChild } = panel;
  const previous = findNonBlankSibling(panel.previous, 'previous');
  const text =
    panel.getAttribute('data-title') ??
    panel.getAttribute('data-label') ??
    panel.getAttribute('data-tab-title') ??
    (role === 'tabpanel' ? panel.getAttribute('aria-label') : undefined);
  const needsLabel = firstChild && !(firstChild.flags & IS_LABEL) && role !== 'tab';
  if (previous?.name === 'label' && /tab/.test(previous.className + (previous.getAttribute('for') ? className : ''))) {
    previous.setTagName('p');
    previous.flags |= IS_LABEL;
  } else if (needsLabel && text && text.length < 60 && /tab/i.test(className + role))
    panel.insertChild(createLabel(text), firstChild);
}

export const isTabPanel = (node: DomNode): boolean =>
  node.role === 'tabpanel' || /\b(?:tab-?(?:pane|panel|item)|tabbed-block)\b/i.test(node.className);

function isTab(node: DomNode): boolean {
  const { name } = node;
  if (node.role === 'tab' || name === 'label' || name === 'button' || name === 'a') return true;
  return name === 'li' && !findDescendant(node, (inner) => inner.tagFlags & TAG_BLOCK || isTab(inner), 12);
}

const resemblesPanel = (node: DomNode): unknown =>
  isTabPanel(node) ||
  node.flags & HAS_HIDDEN_ATTRIBUTE ||
  findDescendant(node, ({ name }) => name === 'pre', 20) ||
  /display:\s*none/.test(node.getAttribute('style') ?? '');

/** The panels that follow `tabList` in the document, if there are exactly `tabCount`; otherwise []. */
function findFollowingPanels(tabList: DomNode, tabCount: number): DomNode[] {
  for (let ancestor: DomNode | null = tabList, level = 0; ancestor && level < 4; ancestor = ancestor.parent, level++) {
    const first = findNonBlankSibling(ancestor.next);
    if (!first) continue;
    const siblings: DomNode[] = [];
    for (let node: DomNode | null = first; node && siblings.length <= tabCount; node = findNonBlankSibling(node.next))
      siblings.push(node);
    const markedPanels = siblings.flatMap((node) =>
      isTabPanel(node) ? node : findDescendants(node, isTabPanel, 2000),
    );
    const panels = [markedPanels, getChildElements(first), siblings].find((nodes) => nodes.length === tabCount) ?? [];
    const isMatch =
      panels.filter(resemblesPanel).length >= tabCount - 1 && panels.every(({ name }) => name !== '#text');
    return isMatch ? panels : [];
  }
  return [];
}

/** Moves each tab's text to the top of its panel, because the output shows all panels one after another. */
export function moveTabLabelsToPanels(tabList: DomNode, page: HtmlDocument): void {
  const tabs = findDescendants(tabList, (node) => isTab(node) || isTabPanel(node) || node.name === 'pre', 300);
  if (!tabs.length || tabs.length > 40 || !tabs.every(isTab)) return;
  const linksToOtherPage = (tab: DomNode): boolean =>
    tab.name === 'a' && !(tab.flags & IS_TOGGLE) && tab.getAttribute('href')?.[0] !== '#';
  if (tabList.role !== 'tablist' && tabs.some(linksToOtherPage)) return;
  let panels = tabs.map((tab) => findControlledPanel(tab, page));
  if (!panels.some(Boolean) && tabs.length > 1) panels = findFollowingPanels(tabList, tabs.length);
  tabs.forEach((tab, index) => {
    const panel = panels[index];
    const text = getTextContent(tab, 100);
    if (!panel || text.length > 100 || findClosest(tabList, (node) => node === panel)) return;
    panel.flags |= IS_COLLAPSED;
    if (!panel.firstChild) return;
    if (panel.name === 'pre') panel.parent?.insertChild(createLabel(text), panel);
    else if (!findDescendant(panel, (node) => node.tagFlags & TAG_HEADING && getTextContent(node, 100) === text, 6))
      panel.insertChild(createLabel(text), panel.firstChild);
    tab.remove();
  });
}
