import type { IndexReader } from './index-reader.ts';

/** rustdoc's search index is private and changes between releases, so this reads the list of all items. */
export const rustdoc: IndexReader = {
  name: 'rustdoc',
  locateIndex(page) {
    if (!page.hasGenerator(/^rustdoc/)) return undefined;
    const variables = page.listTags('meta').find(({ name }) => name === 'rustdoc-vars');
    const { 'data-root-path': rootPath, 'data-current-crate': crate } = variables ?? {};
    return { root: rootPath !== undefined && crate ? `${rootPath}${crate}/` : undefined };
  },
  async loadIndex(source) {
    const entries = await source.loadLinks('all.html');
    return entries && { entries };
  },
};
