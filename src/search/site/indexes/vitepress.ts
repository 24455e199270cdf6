import * as v from 'valibot';
import { stripHtmlTags } from '../../../fetch/html-elements.ts';
import { OptionalStringSchema, parseJsonBody } from '../../../net/json.ts';
import { type IndexReader, resolveEntries } from './index-reader.ts';

const SiteDataSchema = v.looseObject({ base: v.fallback(v.string(), '/'), cleanUrls: v.fallback(v.boolean(), false) });
const MenuItemSchema = v.looseObject({
  text: OptionalStringSchema,
  link: OptionalStringSchema,
  base: OptionalStringSchema,
});
const SITE_DATA = /__VP_SITE_DATA__=\w+(?:\.parse)?\((?:JSON\.parse\()?("[^"\\]*(?:\\.[^"\\]*)*")/;
const MAX_MENU_DEPTH = 12;

/** Yields the links of every menu and sidebar in `value`. A group's `base` is the prefix of the links in it. */
function* listMenuItems(
  value: unknown,
  base = '',
  group = '',
  depth = 0,
): Generator<{ href: string; title: string; text: string }> {
  if (typeof value !== 'object' || value === null || depth > MAX_MENU_DEPTH) return;
  const { text, link, base: ownBase } = v.parse(MenuItemSchema, { ...value });
  if (link) yield { href: (ownBase || base) + link, title: stripHtmlTags(text), text: group };
  for (const child of Object.values(value)) yield* listMenuItems(child, ownBase || base, text || group, depth + 1);
}

/** The name of VitePress's search index is known only to its scripts, so this reads the sidebars of all sections. */
export const vitepress: IndexReader = {
  name: 'VitePress',
  locateIndex(page) {
    if (!page.hasGenerator(/^VitePress/)) return undefined;
    const siteData = parseJsonBody(
      SiteDataSchema,
      parseJsonBody(v.string(), SITE_DATA.exec(page.html)?.[1] ?? '') ?? '',
    );
    if (!siteData) return {};
    const rows = listMenuItems({ ...siteData, base: '' })
      .filter(({ href }) => !/^\w+:/.test(href))
      .map((row) => {
        const path = siteData.base + row.href.replace(/^\/+|(?:\.md|\.html)?(?:#.*)?$/g, '');
        return { ...row, href: siteData.cleanUrls || path.endsWith('/') ? path : `${path}.html` };
      });
    return { basePath: siteData.base, entries: resolveEntries(rows, page.url) ?? [] };
  },
  loadIndex: async ({ location: { entries } }) => (entries?.length ? { entries } : undefined),
};
