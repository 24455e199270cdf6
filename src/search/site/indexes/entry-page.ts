import { Parser } from 'htmlparser2';
import type { GeneratorPage } from './index-reader.ts';

const MARKER_TAG = /<(?:html|meta|link|script)\s[^<>]{0,2000}>/gi;

/** Finds the tags by which generators identify themselves, without parsing the whole page again. */
export class EntryPage implements GeneratorPage {
  readonly url: URL;
  readonly html: string;
  readonly linkPaths: string[];
  readonly #tags = new Map<string, Record<string, string>[]>();

  constructor(url: URL, html: string, linkPaths: string[]) {
    this.url = url;
    this.html = html;
    this.linkPaths = linkPaths;
    const parser = new Parser({ onopentag: (name, attributes) => this.#tags.getOrInsert(name, []).push(attributes) });
    for (const [tag] of html.matchAll(MARKER_TAG).take(1000)) parser.parseComplete(tag);
  }

  listTags(tagName: string): Record<string, string>[] {
    return this.#tags.get(tagName) ?? [];
  }

  findMetaContent(name: string): string | undefined {
    return this.listTags('meta').find((meta) => (meta.name ?? meta.property) === name)?.content;
  }

  hasGenerator(pattern: RegExp): boolean {
    return this.listTags('meta').some(({ name, content = '' }) => name === 'generator' && pattern.test(content));
  }

  /** Returns the absolute URL of the `link` with the relation `rel`. */
  findLinkUrl(rel: string): string | undefined {
    const href = this.listTags('link').find((link) => link.rel === rel)?.href;
    return href && URL.parse(href, this.url.href)?.href;
  }
}
