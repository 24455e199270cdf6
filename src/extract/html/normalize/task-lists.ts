import {
  CONTAINS_TEXT,
  DomNode,
  findClosest,
  findDescendant,
  findFirstText,
  getTextContent,
  isBlankText,
  NEEDS_SPACING,
  RAW_MARKDOWN_NODE,
} from '../parse/dom.ts';
import { TAG_BLOCK } from '../parse/tags.ts';

const TASK_CLASS = /task|to-?do|check-?list/i;

/** The state in the attributes that rich-text editors put on an item, on its list or on a drawn checkbox. */
function readDeclaredState(node: DomNode): boolean | undefined {
  const state =
    node.getAttribute('data-checked') ?? node.getAttribute('aria-checked') ?? node.getAttribute('data-list');
  if (state !== undefined && /^(?:true|false|checked|unchecked|)$/.test(state))
    return !/^(?:false|unchecked)$/.test(state);
  const drawnState = /\bcheckbox-(on|off)\b/.exec(node.className)?.[1];
  return drawnState === undefined ? undefined : drawnState === 'on';
}

/** Whether the task `item` is done, or undefined if the list item is not a task. Call it before controls are removed. */
export function readTaskState(item: DomNode): boolean | undefined {
  const list = item.parent as DomNode;
  // Most list items on a page are menu entries, which consist of one link.
  const isMenuEntry = item.firstChild?.name === 'a' && item.firstChild === item.lastChild;
  if (isMenuEntry || item.role.startsWith('menuitem') || item.role === 'option') return undefined;
  const declaredState = readDeclaredState(item) ?? readDeclaredState(list);
  if (declaredState !== undefined) return declaredState;
  const isCheckboxOrText = (node: DomNode): boolean =>
    node.name === 'input' ||
    node.role === 'checkbox' ||
    node.className.includes('checkbox-o') ||
    !isBlankText(node.text);
  const checkbox = findDescendant(item, isCheckboxOrText, 8);
  if (!checkbox || checkbox.name === '#text') {
    const isDone = /(?:^|[\s_-])(?<!(?:un|not)[_-])(?:checked|done|completed?)(?:\s|$)/.test(item.className);
    if (isDone && TASK_CLASS.test(item.className + list.className)) return true;
    return list.className === 'inline-task-list' ? false : undefined;
  }
  if (checkbox.name !== 'input') return readDeclaredState(checkbox);
  if (checkbox.getAttribute('type') !== 'checkbox') return undefined;
  // A checkbox that a form or a label's text can refer to is a control, such as a search filter.
  const label = findClosest(checkbox, ({ name }) => name === 'label', 3);
  const isControl =
    checkbox.id ||
    checkbox.getAttribute('name') ||
    checkbox.getAttribute('value') ||
    (label && getTextContent(label, 9));
  if (isControl && checkbox.getAttribute('disabled') === undefined && !TASK_CLASS.test(item.className + list.className))
    return undefined;
  return checkbox.getAttribute('checked') !== undefined;
}

/** Inserts `[x]` or `[ ]` at the start of the first line of `item`. */
export function insertTaskMarker(item: DomNode, isDone: boolean): void {
  const line = findClosest(findFirstText(item, 40)?.parent ?? item, ({ tagFlags }) => tagFlags & TAG_BLOCK) ?? item;
  // A drawn checkbox is an empty block before the text.
  let start = line.firstChild;
  while (start && start.tagFlags & TAG_BLOCK && !(start.flags & CONTAINS_TEXT)) start = start.next;
  line.insertChild(new DomNode(RAW_MARKDOWN_NODE, isDone ? '[x]' : '[ ]'), start).flags |= NEEDS_SPACING;
}
