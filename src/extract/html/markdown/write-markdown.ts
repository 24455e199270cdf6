import { HINT_CARD, HINT_COMMENT, HINT_POST, HINT_PRODUCT } from '../parse/class-hints.ts';
import {
  CONTAINS_BLOCK,
  CONTAINS_CODE,
  CONTAINS_HEADING,
  collapseWhitespace,
  type DomNode,
  findNonBlankSibling,
  getOnlyChild,
  getTextContent,
  IS_LABEL,
} from '../parse/dom.ts';
import { TAG_BLOCK, TAG_HEADING } from '../parse/tags.ts';
import { buildBacktickFence, formatCodeSpan } from './escape.ts';
import { InlineWriter, type MarkdownOptions } from './inline-writer.ts';
import { createListLabelFormatter } from './list-markers.ts';
import { MarkdownBuffer } from './markdown-buffer.ts';
import { formatHtmlTable } from './table.ts';

class MarkdownWriter extends InlineWriter {
  formatSubtree(root: DomNode): string {
    this.writeChildren(root);
    this.buffer.endLine(2);
    return this.buffer.text;
  }

  protected writeBlockElement(node: DomNode): void {
    const { buffer } = this;
    if (node.name === '#code' || node.name === '#display') this.writePreformatted(node);
    else if (this.isSingleLine && node.name !== 'table') {
      buffer.requestSpace();
      this.writeChildren(node);
      buffer.requestSpace();
    } else {
      buffer.endLine(2);
      // A heading whose end tag is missing contains the text after it.
      if (node.tagFlags & TAG_HEADING && !(node.flags & CONTAINS_BLOCK && getTextContent(node, 400).length > 400))
        this.writeHeading(node);
      else if (node.flags & IS_LABEL) this.writeSingleLine(node, '**');
      else this.writeContainer(node);
      buffer.endLine(2);
    }
  }

  private writeContainer(node: DomNode): void {
    const { buffer } = this;
    const { name } = node;
    if (node.role === 'listitem' && !(node.flags & CONTAINS_BLOCK)) this.writeIndented(node, '- ', '  ');
    else if (name === 'div' || name === 'p') this.writeChildren(node);
    else if (name === 'ul' || name === 'ol' || name === 'menu') this.writeList(node);
    else if (name === 'li') this.writeIndented(node, '- ', '  ');
    else if (name === 'dt' && !(node.flags & (CONTAINS_HEADING | CONTAINS_CODE))) this.writeTerm(node);
    else if (name === 'blockquote' && !this.isInCell) this.writeIndented(node, '> ', '> ');
    else if (name === '#note') this.writeIndented(node, `[^${node.info}]: `, '    ');
    else if (name === 'table' && !this.isInCell) {
      const table = formatHtmlTable(node, (cell, isHeader) => this.formatCell(cell, isHeader));
      if (table) buffer.writeBlock(table);
    } else if (name !== 'hr') this.writeChildren(node);
    else if (!this.isInCell && findNonBlankSibling(node.previous, 'previous')?.name === 'p')
      buffer.requestThematicBreak();
  }

  private writeIndented(node: DomNode, marker: string, indent: string): void {
    this.buffer.withIndent(marker, indent, () => this.writeChildren(node));
  }

  private writePreformatted({ name, text, info }: DomNode): void {
    const { buffer } = this;
    if (this.isInCell) {
      buffer.requestSpace();
      buffer.writeInline(name === '#code' ? formatCodeSpan(collapseWhitespace(text)) : `$${text}$`);
      buffer.requestSpace();
    } else if (name === '#display') buffer.writeBlock(`$$\n${text}\n$$`.replace(/\n(?=```|~~~|#)/, '\n{}'));
    else {
      const fence = buildBacktickFence(text, 3);
      buffer.writeBlock(`${fence}${info}\n${text}\n${fence}`);
    }
  }

  private writeSingleLine(node: DomNode, delimiter = '', href = ''): void {
    const wasSingleLine = this.isSingleLine;
    this.isSingleLine = true;
    if (href) this.writeLinkSpan(node, href);
    else if (delimiter) this.writeSpan(node, delimiter);
    else this.writeChildren(node);
    this.isSingleLine = wasSingleLine;
  }

  private writeHeading(node: DomNode): void {
    const href = this.pendingHeadingUrl;
    this.pendingHeadingUrl = '';
    if (!this.isInCell) this.buffer.setLinePrefix(`${'#'.repeat(Number(node.name[1]))} `);
    this.writeSingleLine(node, this.isInCell ? '**' : '', href);
    this.buffer.setLinePrefix('');
  }

  /** Writes a `dt` on the line directly above its description. */
  private writeTerm(node: DomNode): void {
    const lengthBefore = this.buffer.text.length;
    const onlyChildName = getOnlyChild(node)?.name;
    this.writeSingleLine(node, onlyChildName === 'code' || onlyChildName === '#markup' ? '' : '**');
    this.buffer.endLine(1);
    if (this.buffer.text.length > lengthBefore && findNonBlankSibling(node.next)) this.buffer.setTightSpacing();
  }

  private writeList(list: DomNode): void {
    const { buffer } = this;
    // Discussion threads are often ordered lists whose numbers are hidden by CSS.
    const isOrdered =
      list.name === 'ol' &&
      !(
        (list.hints | (findNonBlankSibling(list.firstChild)?.hints ?? 0)) &
        (HINT_COMMENT | HINT_POST | HINT_CARD | HINT_PRODUCT)
      );
    const step = list.getAttribute('reversed') === undefined ? 1 : -1;
    const parseIntegerAttribute = (node: DomNode, name: string): number | undefined =>
      /^\d{1,8}$/.test(node.getAttribute(name) ?? '') ? Number(node.getAttribute(name)) : undefined;
    let number = parseIntegerAttribute(list, 'start') ?? 1;
    if (step < 0 && !list.getAttribute('start'))
      for (let item = list.firstChild; item; item = item.next)
        if (item.name === 'li' && findNonBlankSibling(item.next)) number++;
    const formatLabel = isOrdered ? createListLabelFormatter(list) : undefined;
    const lengthBefore = buffer.text.length;
    if (list.parent?.name === 'li' && findNonBlankSibling(list.previous, 'previous') && number === 1)
      buffer.setTightSpacing();
    let indent = '';
    const writeItems = (parent: DomNode): void => {
      for (let node = parent.firstChild; node; node = node.next) {
        const item = node;
        const isSublistWrapper = item.name === 'li' && !isOrdered && /^[ou]l$/.test(getOnlyChild(item)?.name ?? '');
        if (item.name === 'li' && !isSublistWrapper) {
          if (isOrdered) number = parseIntegerAttribute(item, 'value') ?? number;
          const letter = formatLabel?.(number);
          const marker = isOrdered && !letter ? `${Math.max(0, number)}. ` : '- ';
          number += step;
          indent = ' '.repeat(marker.length);
          buffer.endLine(1);
          if (buffer.text.length > lengthBefore) buffer.setTightSpacing();
          // Cards and posts are often list items, and their headings should remain headings.
          if (item.flags & CONTAINS_HEADING && !isOrdered) {
            buffer.setTightSpacing(false);
            buffer.endLine(2);
            this.writeChildren(item);
          } else if (letter) buffer.withIndent(marker, indent, () => this.writeLetteredItem(item, letter));
          else this.writeIndented(item, marker, indent);
        } else if (isSublistWrapper || item.name === 'ul' || item.name === 'ol') {
          if (indent) buffer.setTightSpacing();
          buffer.withIndent(indent, indent, () =>
            this.writeBlockElement(isSublistWrapper ? (getOnlyChild(item) as DomNode) : item),
          );
        } else if (item.name === '#text') this.writeText(item.text);
        else if (findNonBlankSibling(item.firstChild)?.name === 'li') writeItems(item);
        else if (item.tagFlags & TAG_BLOCK) this.writeBlockElement(item);
        else this.writeInlineElement(item);
      }
    };
    writeItems(list);
    buffer.setTightSpacing(false);
  }

  /** Markdown lists have only digits, but text may refer to "point (b)", so the letter is written after a bullet. */
  private writeLetteredItem(item: DomNode, letter: string): void {
    const { buffer } = this;
    let firstContent = findNonBlankSibling(item.firstChild);
    while (firstContent && /^(?:p|div)$/.test(firstContent.name))
      firstContent = findNonBlankSibling(firstContent.firstChild);
    if (firstContent && firstContent.tagFlags & TAG_BLOCK) buffer.writeInline(letter);
    else buffer.setLinePrefix(`${letter} `);
    this.writeChildren(item);
    buffer.setLinePrefix('');
  }

  private formatCell(cell: DomNode, isHeader: boolean): string {
    const { buffer, isSingleLine } = this;
    this.buffer = new MarkdownBuffer();
    this.isInCell = true;
    this.isSingleLine = isHeader;
    let text = this.formatSubtree(cell);
    this.buffer = buffer;
    this.isInCell = false;
    this.isSingleLine = isSingleLine;
    if (text.includes('\n')) text = text.replace(/\n+/g, '<br>');
    return text.includes('|') ? text.replaceAll('|', '\\|') : text;
  }
}

export const writeMarkdown = (root: DomNode, options: MarkdownOptions): string =>
  new MarkdownWriter(options).formatSubtree(root);
