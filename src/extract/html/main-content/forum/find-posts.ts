import { HINT_ANSWER, HINT_COMMENT, HINT_POST } from '../../parse/class-hints.ts';
import { type DomNode, findClosest } from '../../parse/dom.ts';
import type { BlockSelection } from '../block-selection.ts';
import type { BlockRange, PrefixSums } from '../prefix-sums.ts';
import { type DomRegion, IN_LIST, IN_QUOTE } from '../regions.ts';
import { findAuthor, findPostDate, guessAuthor } from './byline.ts';
import { findBylineSeries } from './byline-series.ts';
import type { Post } from './post.ts';
import { findAcceptedAnswers } from './thread-status.ts';

/** The minimum fraction of the thread's kept prose that the post bodies contain. */
const MIN_BODY_RECALL = 0.7;
/** The minimum fraction of the words in the post bodies that is kept. */
const MIN_BODY_PRECISION = 0.85;
const MAX_BYLINE_BLOCKS = 15;

/** The elements with the posts' own text: of all sets of similar regions that cover the kept prose, the smallest. */
export function findPostBodies(selection: BlockSelection): DomRegion[] {
  if (!selection.isDiscussion) return [];
  const { keepMask, stats } = selection;
  const words = stats.sumBlocks((block, index) => {
    const { landmarks, hints } = selection.getRegion(index);
    const isCommentOnAnswer = hints & HINT_ANSWER && hints & HINT_COMMENT && landmarks & IN_LIST;
    return landmarks & IN_QUOTE || isCommentOnAnswer ? 0 : block.wordCount;
  });
  const keptWords = stats.sumBlocks((_, index) => (keepMask[index] ? words.getValue(index) : 0));
  const keptProse = stats.sumBlocks((_, index) => keptWords.getValue(index) && stats.proseWords.getValue(index));
  let contentRoot = selection.findContentRoot();
  // One long post may have nearly all the text.
  for (let region: DomRegion | null = contentRoot; region; region = region.parent)
    if (region.similarCount > 1 && region.node.hints & (HINT_POST | HINT_COMMENT)) contentRoot = region.enclosing;
  const regionsByKey = new Map<number, DomRegion[]>();
  for (const region of stats.regions) {
    const { node, blockStart, blockEnd } = region;
    if (blockStart < contentRoot.blockStart || blockEnd > contentRoot.blockEnd) continue;
    if (/^(?:p|li|blockquote|#code)$/.test(node.name)) continue;
    const similar = regionsByKey.getOrInsert(node.classHints ? region.signatureHash : region.pathHash, []);
    if (blockStart >= (similar.at(-1)?.blockEnd ?? 0)) similar.push(region);
  }
  const candidates = [...regionsByKey.values()].flatMap((bodies) => {
    const sumBodies = (sums: PrefixSums): number => bodies.reduce((total, body) => total + sums.sumRange(body), 0);
    const [proseWords, wordCount] = [sumBodies(keptProse), sumBodies(words)];
    const isMatch =
      proseWords > MIN_BODY_RECALL * keptProse.total && sumBodies(keptWords) > MIN_BODY_PRECISION * wordCount;
    return bodies.length > 1 && isMatch ? { bodies, proseWords, wordCount } : [];
  });
  const maxProseWords = candidates.reduce((max, { proseWords }) => Math.max(max, proseWords), 0);
  const bestCandidates = candidates.filter(({ proseWords }) => proseWords > 0.9 * maxProseWords);
  return bestCandidates.sort((a, b) => a.wordCount - b.wordCount)[0]?.bodies ?? [];
}

/** The largest ancestor of `body` that overlaps no neighboring body. It also contains the post's author and date. */
function findPostContainer(body: DomRegion, index: number, bodies: DomRegion[]): DomRegion {
  const [start, end] = [bodies[index - 1]?.blockEnd ?? 0, bodies[index + 1]?.blockStart ?? Infinity];
  let post = body;
  while (post.parent && post.parent.blockStart >= start && post.parent.blockEnd <= end) post = post.parent;
  return post;
}

/** The outermost nodes below `parent` that are inside `range`. */
function listNodesInRange(parent: DomNode, range: BlockRange): DomNode[] {
  const nodes: DomNode[] = [];
  for (let node = parent.firstChild; node && node.blockStart < range.blockEnd; node = node.next) {
    if (node.blockEnd <= range.blockStart) continue;
    if (node.blockStart >= range.blockStart && node.blockEnd <= range.blockEnd) nodes.push(node);
    else nodes.push(...listNodesInRange(node, range));
  }
  return nodes;
}

function createPost(range: BlockRange, nodes: DomNode[], body: DomRegion | null): Post {
  const { blockStart, blockEnd } = range;
  const bodyNode = body?.node ?? null;
  return {
    blockStart,
    blockEnd,
    nodes,
    body,
    author: findAuthor(nodes, bodyNode),
    date: findPostDate(nodes, bodyNode),
  };
}

function createPostsFromBodies(selection: BlockSelection, bodies: DomRegion[]): Post[] {
  let previousEnd = selection.stats.titleIndex + 1;
  const posts = bodies.map((body, index) => {
    const container = findPostContainer(body, index, bodies);
    let post = createPost(container, [container.node], body);
    // In flat markup, the byline is a sibling before the post's container.
    const nodes = [container.node];
    for (let node = container.node.previous; !post.author && node && nodes.length < 6; node = node.previous) {
      if (node.blockEnd <= node.blockStart) continue;
      if (node.blockStart < previousEnd || selection.stats.proseWords.sumRange(node) > 20) break;
      nodes.unshift(node);
      const extendedPost = createPost({ blockStart: node.blockStart, blockEnd: container.blockEnd }, [...nodes], body);
      if (extendedPost.author) post = extendedPost;
    }
    previousEnd = post.blockEnd;
    return post;
  });
  if (posts.filter(({ author }) => author).length * 2 > posts.length) return posts;
  const guesses = posts.map(({ nodes, body }) => body && guessAuthor(nodes, body.node));
  // The same text in every post is a label.
  if (new Set(guesses.map((guess) => guess?.text)).size < 2) return posts;
  return posts.map((post, index) => ({ ...post, author: post.author ?? guesses[index] ?? null }));
}

/** For posts whose text has no element of its own: the repeated items that have an author and kept text. */
function findRepeatedPosts(selection: BlockSelection): Post[] {
  const keptWords = selection.sumKeptWords();
  const posts: Post[] = [];
  let minPostStart = selection.stats.titleIndex;
  for (const region of selection.stats.regions) {
    const previous = posts.at(-1);
    const hasPostClass = region.node.className === (previous?.nodes[0]?.className || null);
    if ((region.repeatedItem !== region && !hasPostClass) || region.blockStart < minPostStart) continue;
    const isNested = previous && region.blockStart < previous.blockEnd;
    const isKept = keptWords.sumRange(region) > 0 || hasPostClass;
    if (!isKept || keptWords.sumRange(region) === keptWords.total) continue;
    if (isNested && region.node.className.split(' ')[0] !== previous.nodes[0]?.className.split(' ')[0]) continue;
    const post = createPost(region, [region.node], null);
    if (!post.author) continue;
    if (isNested) previous.blockEnd = region.blockStart;
    posts.push(post);
    minPostStart = post.author.node.blockStart + 1;
  }
  return posts;
}

function createPostsFromBylines({ stats, keepMask, root }: BlockSelection): Post[] {
  const series = findBylineSeries(stats, Infinity);
  return series.map(({ blockIndex, author, date }, index) => {
    const container = stats.blockRegions[blockIndex]?.enclosing ?? root;
    const blockEnd =
      series[index + 1]?.blockIndex ??
      Math.min(container.blockEnd, Math.max(keepMask.lastIndexOf(1), blockIndex + 1) + 1);
    const range = { blockStart: blockIndex, blockEnd };
    const nodes = stats.blocks.slice(blockIndex, blockEnd).map(({ element }) => element);
    return { ...range, nodes: [...new Set(nodes)], body: null, author, date };
  });
}

/** Returns the posts of a discussion in page order. */
export function findPosts(selection: BlockSelection, bodies: DomRegion[]): Post[] {
  if (!selection.isDiscussion) return [];
  const hasBylines = (posts: Post[]): boolean =>
    posts.filter(({ author, date }) => author ?? date).length * 2 > posts.length;
  let posts = createPostsFromBodies(selection, bodies);
  if (!hasBylines(posts)) {
    const repeatedPosts = findRepeatedPosts(selection);
    const bylinePosts = createPostsFromBylines(selection);
    // Anonymous posts need sections only to set the accepted answer apart.
    const anonymousPosts = findAcceptedAnswers(selection.stats, posts.slice(1)).length ? posts : [];
    posts = [repeatedPosts, bylinePosts, anonymousPosts].reduce((best, other) =>
      other.length > best.length ? other : best,
    );
  }
  const { titleIndex, proseWords } = selection.stats;
  // The opening post often has different markup from the replies.
  const range = { blockStart: titleIndex + 1, blockEnd: posts[0]?.blockStart ?? selection.keepMask.lastIndexOf(1) + 1 };
  const isKeptProse = (isKept: number, index: number): boolean =>
    isKept === 1 && index > titleIndex && proseWords.getValue(index) > 0;
  const firstProseIndex = selection.keepMask.findIndex(isKeptProse);
  if (titleIndex < 0 || firstProseIndex < 0 || firstProseIndex >= range.blockEnd) return posts;
  const container = findClosest(selection.getBlock(firstProseIndex).element, (node) => node.hints & HINT_ANSWER);
  const bylineRange = {
    blockStart: Math.max(range.blockStart, firstProseIndex - MAX_BYLINE_BLOCKS),
    blockEnd: firstProseIndex,
  };
  const nodes =
    container && container.blockEnd <= range.blockEnd
      ? [container]
      : listNodesInRange(selection.root.node, bylineRange);
  const openingPost = createPost(range, nodes, null);
  return openingPost.author ? [openingPost, ...posts] : posts;
}
