import { createSuccess } from '../../core/result.ts';
import type { WorkerTask } from '../../core/worker-pool.ts';
import type { IndexEntry } from './indexes/index-reader.ts';
import type { PageAnchor } from './page-anchors.ts';

/** What the conversion to markdown drops: the navigation links, and the ids of the headings. */
export interface PageStructure {
  links: IndexEntry[];
  anchors: PageAnchor[];
}

/** HTML up to this length is parsed in less time than a worker takes to start. */
const MAX_INLINE_CHARS = 1_500_000;

export const readPageStructureTask: WorkerTask<{ html: string; url: string }, PageStructure> = {
  name: 'read-page-structure',
  shouldOffload: ({ html }) => html.length > MAX_INLINE_CHARS,
  async load() {
    const [{ parseHtml }, { listPageAnchors }, { listHtmlLinks }] = await Promise.all([
      import('../../extract/html/parse/parse-html.ts'),
      import('./page-anchors.ts'),
      import('./page-links.ts'),
    ]);
    return ({ html, url }) => {
      const document = parseHtml(html);
      return createSuccess({ links: listHtmlLinks(document, new URL(url)), anchors: listPageAnchors(document.body) });
    };
  },
};
