import * as v from 'valibot';
import type { CallContext } from '../../core/call-context.ts';
import type { Notice } from '../../core/notice.ts';
import type { Failure, Result } from '../../core/result.ts';
import type { Runtime } from '../../runtime.ts';
import { parseDate } from '../../text/parse-date.ts';
import { parseApiResponse } from '../readers/api-response.ts';
import type { ReadPage, ReadRequest } from '../readers/reader.ts';
import { sendFetchRequest } from '../send-request.ts';
import { DISCOURSE_TOPIC_PATH } from './discourse-topic.ts';
import { convertPostBodies } from './post-bodies.ts';
import { buildThreadPage, escapeDisplayName, formatUnreadCount } from './thread-builder.ts';

/** These keep one topic well below a forum's default limit of 50 requests in 10 seconds. */
const MAX_POSTS = 200;
const MAX_BATCH_COUNT = 10;
const BATCH_SIZE = 60;
const MAX_ACCEPTED_ANSWERS = 3;

const NullishStringSchema = v.nullish(v.string());
const PostSchema = v.object({
  id: v.number(),
  post_number: v.number(),
  username: NullishStringSchema,
  created_at: NullishStringSchema,
  cooked: v.string(),
  reply_to_post_number: v.nullish(v.number()),
  accepted_answer: v.nullish(v.boolean()),
  staff: v.nullish(v.boolean()),
});
const PostListSchema = v.object({
  // `stream` has the id of every post, and is absent from 10,000 posts.
  post_stream: v.object({ posts: v.array(PostSchema), stream: v.nullish(v.array(v.number()), []) }),
});
const AcceptedAnswerSchema = v.object({ post_number: v.number() });
const TopicSchema = v.object({
  ...PostListSchema.entries,
  title: v.string(),
  posts_count: v.nullish(v.number(), 0),
  closed: v.nullish(v.boolean()),
  tags: v.nullish(v.array(v.union([v.string(), v.object({ name: v.string() })]))),
  // Releases before June 2026 have `accepted_answer`.
  accepted_answers: v.nullish(v.array(AcceptedAnswerSchema), []),
  accepted_answer: v.fallback(v.nullish(AcceptedAnswerSchema), undefined),
});
type Post = v.InferOutput<typeof PostSchema>;
type Topic = v.InferOutput<typeof TopicSchema>;

/** @param suffix Follows `/t/ID` in the request's URL. */
type RequestTopic = <S extends v.GenericSchema>(suffix: string, schema: S) => Promise<Result<v.InferOutput<S>>>;

interface TopicSelection {
  /** The post that the URL links to, or 0. */
  linkedNumber: number;
  /** The `page` parameter of the URL, or 0. */
  pageNumber: number;
  acceptedNumbers: number[];
}

/** The API is on the page's own origin, so its requests get the page's URL policy, headers and cookies. */
function createTopicClient(
  topicPath: string,
  { url, headers: callerHeaders, cookieJar }: ReadRequest,
  runtime: Runtime,
  call: CallContext,
): RequestTopic {
  return async (suffix, schema) => {
    const response = await sendFetchRequest(
      {
        url: new URL(url.origin + topicPath + suffix),
        kind: 'page',
        headers: { accept: 'application/json' },
        callerHeaders,
        cookieJar,
        shouldFollowRedirect: (target) => target.origin === url.origin,
        retryStatuses: [],
      },
      runtime,
      call,
    );
    return parseApiResponse(response, schema, 'Discourse');
  };
}

/**
 * Reads up to `MAX_POSTS` consecutive posts, the opening post and the accepted answers. A longer topic is read from the
 * linked post or page. After a failure, returns the posts received so far.
 * @returns `lastNumber` is the number of the last consecutive post.
 */
async function fetchPosts(
  topic: Topic,
  { linkedNumber, pageNumber, acceptedNumbers }: TopicSelection,
  requestTopic: RequestTopic,
): Promise<{ posts: Post[]; lastNumber: number; failure: Failure | undefined }> {
  const { posts: firstPosts, stream } = topic.post_stream;
  let failure: Failure | undefined;
  const requestPosts = async (suffix: string): Promise<Post[]> => {
    const list = await requestTopic(suffix, PostListSchema);
    if (!list.ok) failure ??= list;
    return list.ok ? list.value.post_stream.posts : [];
  };

  const isLong = Math.max(stream.length, topic.posts_count) > MAX_POSTS;
  let startPosts: Post[] = [];
  if (isLong && linkedNumber > 1)
    startPosts = (await requestPosts(`/${linkedNumber}.json`)).filter((post) => post.post_number >= linkedNumber);
  else if (isLong && pageNumber > 1) startPosts = await requestPosts(`.json?page=${pageNumber}`);
  if (startPosts.length === 0) startPosts = firstPosts;
  const postsById = new Map(startPosts.map((post) => [post.id, post]));
  const expectedIds = stream.slice(Math.max(0, stream.indexOf(startPosts[0]?.id ?? 0))).slice(0, MAX_POSTS);
  for (let batchCount = 0; batchCount < MAX_BATCH_COUNT && !failure; batchCount++) {
    const ids = expectedIds.filter((id) => !postsById.has(id)).slice(0, BATCH_SIZE);
    if (ids.length === 0) break;
    const batch = await requestPosts(`/posts.json?${new URLSearchParams(ids.map((id) => ['post_ids[]', `${id}`]))}`);
    for (const post of batch) postsById.set(post.id, post);
    if (!ids.some((id) => postsById.has(id))) break;
  }
  const lastNumber = postsById.values().reduce((max, post) => Math.max(max, post.post_number), 0);

  for (const number of new Set([1, ...acceptedNumbers, linkedNumber || 1])) {
    const hasNumber = (post: Post): boolean => post.post_number === number;
    const post =
      [...postsById.values(), ...firstPosts].find(hasNumber) ?? (await requestPosts(`/${number}.json`)).find(hasNumber);
    if (post) postsById.set(post.id, post);
  }
  return { posts: [...postsById.values()], lastNumber, failure };
}

function formatHeading(post: Post, isAccepted: boolean): string {
  const author = `${escapeDisplayName(post.username ?? 'a deleted account')}${post.staff ? ' (staff)' : ''}`;
  const details = [
    `${isAccepted ? 'Accepted answer: post' : 'Post'} ${post.post_number} by ${author}`,
    post.reply_to_post_number && `in reply to post ${post.reply_to_post_number}`,
    parseDate(post.created_at),
  ];
  return details.filter(Boolean).join(', ');
}

/** Reads the opening post, followed by the accepted answers, the linked post, and the other posts in order. */
export const readDiscourseTopic: ReadPage = async (request, runtime, call) => {
  const { url } = request;
  const { prefix, slug = '', topicId, postNumber } = DISCOURSE_TOPIC_PATH.exec(url.pathname)?.groups ?? {};
  const requestTopic = createTopicClient(`${prefix}/t/${topicId}`, request, runtime, call);
  const topicResponse = await requestTopic('.json', TopicSchema);
  if (!topicResponse.ok) return topicResponse;
  const topic = topicResponse.value;
  const acceptedNumbers = [...topic.accepted_answers, topic.accepted_answer]
    .flatMap((answer) => answer?.post_number ?? [])
    .slice(0, MAX_ACCEPTED_ANSWERS);
  const linkedNumber = Number(postNumber ?? 0);
  const selection = { linkedNumber, pageNumber: Number(url.searchParams.get('page')) || 0, acceptedNumbers };
  const { posts, lastNumber, failure } = await fetchPosts(topic, selection, requestTopic);

  const isAccepted = (post: Post): boolean => post.accepted_answer || acceptedNumbers.includes(post.post_number);
  const getPriority = (post: Post): number => (isAccepted(post) ? 2 : Number(post.post_number === linkedNumber));
  const openingPost = posts.find((post) => post.post_number === 1);
  // A post without text records an action, such as closing the topic.
  const replies = posts
    .filter((post) => post !== openingPost && post.cooked)
    .sort((left, right) => getPriority(right) - getPriority(left) || left.post_number - right.post_number);
  const htmlBodies = [openingPost, ...replies].map((post) => post?.cooked ?? '');
  const bodies = await convertPostBodies(htmlBodies, url, runtime, call);
  if (!bodies.ok) return bodies;

  const { stream } = topic.post_stream;
  const postCount = stream.length || topic.posts_count;
  const notices: Notice[] = [];
  if (posts.length < postCount) {
    const topicUrl = `${url.origin}${prefix}/t/${slug}${topicId}`;
    const hasLastPost = posts.some((post) => post.id === stream.at(-1) && post.post_number === lastNumber);
    const unreadCount = formatUnreadCount(postCount - posts.length, postCount, 'posts');
    notices.push(
      failure
        ? {
            kind: 'failed',
            message: `${unreadCount} A request failed (${failure.reason}); fetch the page again later.`,
          }
        : {
            kind: 'omitted',
            message: `${unreadCount} The topic ${hasLastPost ? 'starts' : 'continues'} at the URL below.`,
            urls: [hasLastPost ? topicUrl : `${topicUrl}/${lastNumber + 1}`],
          },
    );
  }
  const metadata = { title: topic.title, author: openingPost?.username, published: parseDate(openingPost?.created_at) };
  return buildThreadPage(url, {
    openingPost: { anchor: 'post_1', heading: topic.title, body: bodies.value[0] },
    fields: {
      Author: metadata.author,
      Posted: metadata.published,
      Tags: topic.tags?.map((tag) => (typeof tag === 'string' ? tag : tag.name)).join(', '),
      State: topic.closed && 'closed',
      Posts: postCount,
      'The URL links to': linkedNumber > 1 && `post ${linkedNumber}`,
    },
    replies: replies.map((post, index) => ({
      anchor: `post_${post.post_number}`,
      heading: formatHeading(post, isAccepted(post)),
      body: bodies.value[index + 1],
    })),
    metadata,
    notices,
  });
};
