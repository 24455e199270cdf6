import type { DomNode } from '../../parse/dom.ts';
import type { BlockRange } from '../prefix-sums.ts';
import type { DomRegion } from '../regions.ts';
import type { BylineField } from './byline.ts';

export interface Post extends BlockRange {
  /** The elements that make up the post. */
  nodes: DomNode[];
  /** The element with the author's own text, if there is one. */
  body: DomRegion | null;
  author: BylineField | null;
  date: BylineField | null;
}
