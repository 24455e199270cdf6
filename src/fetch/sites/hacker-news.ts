import * as v from 'valibot';
import type { CallContext } from '../../core/call-context.ts';
import type { Notice } from '../../core/notice.ts';
import type { Result } from '../../core/result.ts';
import type { Runtime } from '../../runtime.ts';
import { parseDate } from '../../text/parse-date.ts';
import { parseApiResponse } from '../readers/api-response.ts';
import type { ReadPage } from '../readers/reader.ts';
import { sendFetchRequest } from '../send-request.ts';
import { convertPostBodies } from './post-bodies.ts';
import { buildThreadPage, escapeDisplayName, formatUnreadCount } from './thread-builder.ts';

const MAX_COMMENTS = 2_000;
/** The thread is readable without the live item, so a slow response is not awaited. */
const LIVE_ITEM_TIMEOUT_MS = 3_000;

/** An item of the search API. `children` is validated level by level, because a thread has no maximum depth. */
const ItemSchema = v.object({
  id: v.number(),
  title: v.nullish(v.string()),
  url: v.nullish(v.string()),
  text: v.nullish(v.string()),
  author: v.nullish(v.string()),
  created_at: v.nullish(v.string()),
  points: v.nullish(v.number()),
  parent_id: v.nullish(v.number()),
  children: v.nullish(v.array(v.unknown()), []),
});
/** The same item in the site's own API, which has the ranking and the current comment count. */
const LiveItemSchema = v.object({ kids: v.nullish(v.array(v.number()), []), descendants: v.nullish(v.number(), 0) });
type Item = v.InferOutput<typeof ItemSchema>;

interface Comment {
  item: Item;
  /** Undefined for a top-level comment. */
  parent: Item | undefined;
}

const buildItemUrl = (id: number): string => `https://news.ycombinator.com/item?id=${id}`;
const formatAuthor = ({ author }: Item): string => escapeDisplayName(author ?? 'a deleted account');

async function fetchItem<S extends v.GenericSchema>(
  href: string,
  schema: S,
  runtime: Runtime,
  call: CallContext,
): Promise<Result<v.InferOutput<S>>> {
  const response = await sendFetchRequest({ url: new URL(href), kind: 'service', retryStatuses: [] }, runtime, call);
  return parseApiResponse(response, schema, 'Hacker News');
}

/** Returns the comments depth first. Siblings are in the order of `rankedIds`, and otherwise oldest first. */
function flattenComments(root: Item, rankedIds: number[]): Comment[] {
  const ranks = new Map(rankedIds.map((id, index) => [id, index]));
  const getRank = ({ id }: Item): number => ranks.get(id) ?? rankedIds.length;
  const comments: Comment[] = [];
  const stack: Comment[] = [{ item: root, parent: undefined }];
  for (let comment = stack.pop(); comment; comment = stack.pop()) {
    const { item } = comment;
    if (item !== root && item.text) comments.push(comment);
    const children = item.children
      .map((child) => v.safeParse(ItemSchema, child))
      .flatMap((parsed) => (parsed.success ? parsed.output : []))
      .sort((left, right) => getRank(right) - getRank(left) || right.id - left.id);
    for (const child of children) stack.push({ item: child, parent: item === root ? undefined : item });
  }
  return comments;
}

/** Reads a story or a comment, with all the replies to it. */
export const readHackerNewsThread: ReadPage = async ({ url }, runtime, call) => {
  const id = Number(url.searchParams.get('id'));
  const [tree, liveItem] = await Promise.all([
    fetchItem(`https://hn.algolia.com/api/v1/items/${id}`, ItemSchema, runtime, call),
    call.withTimeout(Math.min(call.getRemainingMs() / 2, LIVE_ITEM_TIMEOUT_MS), (liveCall) =>
      fetchItem(`https://hacker-news.firebaseio.com/v0/item/${id}.json`, LiveItemSchema, runtime, liveCall),
    ),
  ]);
  if (!tree.ok) return tree;
  const root = tree.value;
  const allComments = flattenComments(root, liveItem.ok ? liveItem.value.kids : []);
  const comments = allComments.slice(0, MAX_COMMENTS);
  const htmlBodies = [root, ...comments.map(({ item }) => item)].map(({ text }) => text ?? '');
  const bodies = await convertPostBodies(htmlBodies, url, runtime, call);
  if (!bodies.ok) return bodies;

  const commentCount = Math.max(allComments.length, liveItem.ok ? liveItem.value.descendants : 0);
  const notices: Notice[] = [];
  if (commentCount > comments.length) {
    const cause =
      allComments.length > MAX_COMMENTS
        ? 'Fetch a comment by its own URL for the replies to it.'
        : 'They are flagged, or too new for the API.';
    const message = `${formatUnreadCount(commentCount - comments.length, commentCount, 'comments')} ${cause}`;
    const nextComment = allComments[MAX_COMMENTS];
    notices.push({ kind: 'omitted', message, ...(nextComment && { urls: [buildItemUrl(nextComment.item.id)] }) });
  }
  const title = root.title ?? `Comment by ${formatAuthor(root)}`;
  const published = parseDate(root.created_at);
  const replies = comments.map(({ item, parent }, index) => {
    const action = parent ? `replied to ${formatAuthor(parent)}` : 'commented';
    const heading = [`${formatAuthor(item)} ${action}`, parseDate(item.created_at)].filter(Boolean).join(', ');
    return { anchor: `${item.id}`, heading, body: bodies.value[index + 1] };
  });
  return buildThreadPage(url, {
    openingPost: { anchor: `${root.id}`, heading: title, body: bodies.value[0] },
    fields: {
      Link: root.url,
      'In reply to': root.parent_id ? buildItemUrl(root.parent_id) : undefined,
      Points: root.points,
      Author: root.author,
      Posted: published,
      Comments: commentCount,
    },
    replies,
    metadata: { title, author: root.author, published },
    notices,
  });
};
