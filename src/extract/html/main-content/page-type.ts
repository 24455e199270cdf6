// A linear model predicts the page type, which decides whether comments, cards and prices are content.

import { findCreativeWork, getJsonLdType } from '../metadata.ts';
import { hashIgnoringCase, mixHash, NAME_HASH_SEED } from '../parse/class-hints.ts';
import type { HtmlDocument } from '../parse/parse-html.ts';
import { type DomBlock, hashWords, isAnchoredHeading, LABEL_LEVEL } from './blocks.ts';
import type { PageStatistics } from './page-statistics.ts';

export const PAGE_TYPES = ['article', 'forum', 'documentation', 'product', 'collection', 'listing', 'service'];
// Indexes into `PAGE_TYPES`.
export const ARTICLE_PAGE = 0;
export const FORUM_PAGE = 1;
export const DOCUMENTATION_PAGE = 2;
export const PRODUCT_PAGE = 3;
export const PAGE_TYPE_HASH_BITS = 13;
/** A weight is stored as one signed byte, in multiples of this value. */
export const PAGE_TYPE_WEIGHT_SCALE = 1 / 32;

// Each of these words is too rare to get a weight of its own, so the words of one pattern share a feature.
export const FORUM_SCHEMA_TYPE = /DiscussionForumPosting|QAPage/;
const FORUM_URL =
  /forums?\/|\/(?:bbs|boards?|community|discuss|discussions?|comments|questions|t|talk|threads?)\/|\/(?:topic|issues|post)\/\d|\/(?:view|show)(?:topic|thread)/i;
const DOCUMENTATION_URL = /\/(?:docs?|documentation|manual|man|reference|api|handbook|developers?|readthedocs)\//i;

const DOCUMENTATION_GENERATOR =
  /sphinx|docutils|doxygen|javadoc|rustdoc|docbook|gtk-doc|gi-docgen|asciidoc|antora|mkdocs|mdbook|texi|makeinfo|docfx|dokka|dartdoc|exdoc|typedoc|pdoc|odoc|starlight|vitepress|gitbook|mintlify/i;
/** Elements of the generators that do not declare themselves: Haddock, Node.js and mdBook. */
const DOCUMENTATION_IDS = ['module-header', 'apicontent', 'theme-list', 'mdbook-theme-list'];

/** Whether the page says that a documentation generator wrote it. */
export function isGeneratedDocumentation({ input: { page, metadata } }: PageStatistics): boolean {
  return (
    DOCUMENTATION_GENERATOR.test(metadata.meta.get('generator') ?? '') ||
    DOCUMENTATION_IDS.some((id) => page.elementsById.has(id))
  );
}

/** Whether the page has code and headings that link to themselves, and is not a dated article. */
export function hasManualStructure({ blocks, input: { metadata } }: PageStatistics): boolean {
  if (metadata.meta.has('article:published_time') || findCreativeWork(metadata)?.datePublished) return false;
  const isSection = ({ headingLevel, element }: DomBlock): boolean =>
    headingLevel > 0 && headingLevel < LABEL_LEVEL && isAnchoredHeading(element);
  const codeBlocks = blocks.filter(({ codeChars }) => codeChars);
  const hasMuchCode = codeBlocks.length > 4 || codeBlocks.some(({ element }) => element.name === '#code');
  return codeBlocks.length > 0 && blocks.filter(isSection).length > (hasMuchCode ? 0 : 1);
}

function listClassWordHashes({ classHintsByText }: HtmlDocument): number[] {
  const hashes: number[] = [];
  for (const { wordHashes } of classHintsByText.values()) for (const hash of wordHashes) hashes.push(hash);
  return hashes;
}

/** The types of the items that contain over a fifth of the page's words. */
function listMicrodataTypes({ regions, words }: PageStatistics): string[] {
  const types: string[] = [];
  for (const region of regions) {
    const itemType = words.sumRange(region) > 0.2 * words.total && region.node.getAttribute('itemtype');
    if (itemType) types.push(itemType.slice(itemType.lastIndexOf('/') + 1));
  }
  return types;
}

/** A hashed feature vector. Class words and short labels get small values; the URL and declared types get large ones. */
export function computePageTypeFeatures(stats: PageStatistics): Float32Array {
  const { blocks, occurrenceCounts, duplicateDistances } = stats;
  const { page, metadata, pageUrl } = stats.input;
  const features = new Float32Array(1 << PAGE_TYPE_HASH_BITS);
  const addFeatures = (hashes: number[], salt: number, strength: number): void => {
    const value = strength / Math.sqrt(hashes.length + 2);
    for (const hash of hashes)
      features[Math.imul(mixHash(hash, salt), 0x9e3779b1) >>> (32 - PAGE_TYPE_HASH_BITS)] = value;
  };
  const hashText = (text: string): number => hashIgnoringCase(text, NAME_HASH_SEED);
  const hashShortBlocks = (predicate: (block: DomBlock, index: number) => boolean): number[] =>
    blocks.filter((block, index) => block.wordCount < 4 && predicate(block, index)).map((block) => block.prefixHash);
  addFeatures(listClassWordHashes(page), 1, 2.5);
  const plainLabels = hashShortBlocks(({ linkChars }) => !linkChars);
  addFeatures(plainLabels, 2, 1);
  // Labels that every post or card repeats, such as "Reply" or "Add to cart".
  const repeatedLabels = hashShortBlocks(
    (_, index) => (occurrenceCounts[index] as number) > 2 && !duplicateDistances[index],
  );
  addFeatures(repeatedLabels, 6, 0.8);
  const bucketHashes = stats.pageFeatures.map((value, index) =>
    mixHash(mixHash(NAME_HASH_SEED, index), Math.round(value < 1 ? 3 * Math.sqrt(value) : 3 + Math.log(value))),
  );
  addFeatures(bucketHashes, 7, 1.2);
  addFeatures(hashWords(metadata.title), 3, 0.5);
  const pathSegments = pageUrl?.pathname.split('/').filter(Boolean) ?? [];
  const hostLabels = pageUrl?.hostname.split('.') ?? [];
  const urlWords = [...hostLabels.slice(0, -2), ...pathSegments.filter((segment) => segment.length < 20)];
  addFeatures(hashWords(urlWords.join(' ').replace(/\d+/g, '0')), 4, 1.2);
  const schemaTypes = [...metadata.jsonLdNodes.map(getJsonLdType), ...listMicrodataTypes(stats)];
  // These strings are hashed into the weights file, so changing one requires retraining.
  const metaFeatures = [`og:${metadata.meta.get('og:type')}`, `dated:${metadata.meta.has('article:published_time')}`];
  const slugWordCount = pathSegments.at(-1)?.split('-').length ?? 0;
  const pathFeatures = [`steps:${Math.min(5, pathSegments.length)}`, `slug:${Math.min(6, slugWordCount)}`];
  addFeatures([...schemaTypes, ...metaFeatures, ...pathFeatures].map(hashText), 5, 1.2);
  const urlPath = `/${[...hostLabels, ...pathSegments].join('/')}/`;
  if (FORUM_SCHEMA_TYPE.test(schemaTypes.join())) addFeatures([hashText('sign')], 8, 1.5);
  if (FORUM_URL.test(urlPath)) addFeatures([hashText('sign')], 9, 1.5);
  if (DOCUMENTATION_URL.test(urlPath)) addFeatures([hashText('sign')], 10, 1.5);
  return features;
}

function computeLogits(features: Float32Array, weights: Int8Array): Float64Array {
  const logits = new Float64Array(PAGE_TYPES.length);
  for (let row = 0; row < features.length; row++) {
    const value = features[row] as number;
    if (!value) continue;
    for (let type = 0; type < logits.length; type++)
      (logits[type] as number) += value * (weights[row * logits.length + type] as number);
  }
  return logits;
}

/** The softmax probability of each of `PAGE_TYPES`. `weights` has one row per feature and one column per type. */
export function predictPageType(features: Float32Array, weights: Int8Array): number[] {
  const scores = Array.from(computeLogits(features, weights), (logit) => Math.exp(logit * PAGE_TYPE_WEIGHT_SCALE));
  const total = scores.reduce((sum, score) => sum + score);
  return scores.map((score) => score / total);
}
