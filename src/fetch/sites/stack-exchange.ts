import * as v from 'valibot';
import type { CallContext } from '../../core/call-context.ts';
import type { Notice } from '../../core/notice.ts';
import { createFailure, createSuccess, type Result } from '../../core/result.ts';
import { buildHostRateLimit } from '../../net/rate-limiter.ts';
import type { Runtime } from '../../runtime.ts';
import { STACK_EXCHANGE_QUOTA } from '../../services/api-quotas.ts';
import { parseStackExchangeError } from '../../services/stack-exchange.ts';
import { parseDate } from '../../text/parse-date.ts';
import { stripHtmlTags } from '../html-elements.ts';
import { parseApiResponse } from '../readers/api-response.ts';
import type { ReadPage } from '../readers/reader.ts';
import { sendFetchRequest } from '../send-request.ts';
import { convertPostBodies } from './post-bodies.ts';
import { buildThreadPage, escapeDisplayName, formatUnreadCount } from './thread-builder.ts';

/** The API's response does not say whether a post has comments. */
const COMMENTS_NOTICE: Notice = {
  kind: 'omitted',
  message: 'Comments on the posts are not included; via: "archive" may have them.',
};

const PostSchema = v.object({
  body: v.string(),
  score: v.nullish(v.number()),
  creation_date: v.nullish(v.number()),
  owner: v.nullish(v.object({ display_name: v.nullish(v.string()) })),
});
const QuestionSchema = v.object({
  ...PostSchema.entries,
  title: v.string(),
  tags: v.nullish(v.array(v.string())),
  accepted_answer_id: v.nullish(v.number()),
  answer_count: v.nullish(v.number(), 0),
  closed_reason: v.nullish(v.string()),
});
const AnswerSchema = v.object({ ...PostSchema.entries, answer_id: v.number(), is_accepted: v.nullish(v.boolean()) });
type Post = v.InferOutput<typeof PostSchema>;
type Answer = v.InferOutput<typeof AnswerSchema>;

interface Thread {
  question: v.InferOutput<typeof QuestionSchema>;
  answers: Answer[];
  hasMoreAnswers: boolean;
  /** The answer that the URL refers to, if any. */
  linkedAnswerId: number | undefined;
}

type RequestItems = <S extends v.GenericSchema>(
  path: string,
  itemSchema: S,
) => Promise<Result<{ items: v.InferOutput<S>[]; hasMore: boolean }>>;

const getAuthorName = ({ owner }: Post): string => stripHtmlTags(owner?.display_name ?? '');
const getCreationDate = ({ creation_date: epochSeconds }: Post): string | null => parseDate(epochSeconds || null);

/** Returns a function that queries the API for the site of `pageUrl`, and applies the API's `backoff` as a cooldown. */
function createApiClient(pageUrl: URL, runtime: Runtime, call: CallContext): RequestItems {
  const key = runtime.config['stackoverflow.key'];
  const site = pageUrl.hostname.replace(/^www\./, '').replace(/(\.stackexchange)?\.com$/, '');
  return async (path, itemSchema) => {
    const url = new URL(`https://api.stackexchange.com/2.3/${path}`);
    for (const [name, value] of Object.entries({ site, filter: 'withbody', ...(key && { key }) })) {
      url.searchParams.set(name, value);
    }
    const response = await sendFetchRequest(
      { url, kind: 'service', retryStatuses: [], apiQuota: STACK_EXCHANGE_QUOTA, parseError: parseStackExchangeError },
      runtime,
      call,
    );
    const schema = v.object({
      items: v.array(itemSchema),
      has_more: v.nullish(v.boolean()),
      backoff: v.nullish(v.number()),
    });
    const body = parseApiResponse(response, schema, 'Stack Exchange');
    if (!body.ok) return body;
    const rateLimit = buildHostRateLimit(url, runtime.config, STACK_EXCHANGE_QUOTA);
    await runtime.rateLimiter.extendCooldown(rateLimit, (body.value.backoff ?? 0) * 1000, call);
    return createSuccess({ items: body.value.items, hasMore: body.value.has_more === true });
  };
}

/** Succeeds with undefined if there is no such question. */
async function fetchThreadByQuestionId(
  questionId: number,
  linkedAnswerId: number | undefined,
  requestItems: RequestItems,
): Promise<Result<Thread | undefined>> {
  const [questions, topAnswers] = await Promise.all([
    requestItems(`questions/${questionId}`, QuestionSchema),
    requestItems(`questions/${questionId}/answers?sort=votes&order=desc&pagesize=100`, AnswerSchema),
  ]);
  if (!questions.ok) return questions;
  const [question] = questions.value.items;
  if (!question) return createSuccess(undefined);
  if (!topAnswers.ok) return topAnswers;
  const { items: answers, hasMore: hasMoreAnswers } = topAnswers.value;
  // The linked and the accepted answer may have too few votes to be on the first page.
  const missingIds = [...new Set([linkedAnswerId, question.accepted_answer_id])].filter(
    (id) => id && !answers.some((answer) => answer.answer_id === id),
  );
  if (hasMoreAnswers && missingIds.length > 0) {
    const missingAnswers = await requestItems(`answers/${missingIds.join(';')}`, AnswerSchema);
    if (!missingAnswers.ok) return missingAnswers;
    answers.push(...missingAnswers.value.items);
  }
  return createSuccess({ question, answers, hasMoreAnswers, linkedAnswerId });
}

/** Succeeds with undefined if there is no such answer. */
async function fetchThreadByAnswerId(
  answerId: number,
  requestItems: RequestItems,
): Promise<Result<Thread | undefined>> {
  const answers = await requestItems(`answers/${answerId}`, v.object({ question_id: v.number() }));
  if (!answers.ok) return answers;
  const [answer] = answers.value.items;
  return answer ? fetchThreadByQuestionId(answer.question_id, answerId, requestItems) : createSuccess(undefined);
}

/** The site accepts a question id or an answer id after both `/q/` and `/a/`, so both lookups are tried. */
async function fetchThreadByUrl(url: URL, requestItems: RequestItems): Promise<Result<Thread>> {
  const [, route, postId, , answerId] = url.pathname.split('/');
  const linkedAnswerId = (route === 'questions' && Number(answerId)) || undefined;
  for (const postType of route === 'a' ? ['answer', 'question'] : ['question', 'answer']) {
    const thread = await (postType === 'question'
      ? fetchThreadByQuestionId(Number(postId), linkedAnswerId, requestItems)
      : fetchThreadByAnswerId(Number(postId), requestItems));
    if (!thread.ok) return thread;
    if (thread.value) return createSuccess(thread.value);
  }
  return createFailure('not_found', 'Stack Exchange has no such question or answer.');
}

/** Reads a question, followed by the linked answer, the accepted answer, and the others by votes. */
export const readStackExchangeThread: ReadPage = async ({ url }, runtime, call) => {
  const thread = await fetchThreadByUrl(url, createApiClient(url, runtime, call));
  if (!thread.ok) return thread;
  const { question, answers, hasMoreAnswers, linkedAnswerId } = thread.value;
  const isAccepted = (answer: Answer): boolean =>
    answer.is_accepted === true || answer.answer_id === question.accepted_answer_id;
  const getPriority = (answer: Answer): number =>
    answer.answer_id === linkedAnswerId ? 2 : Number(isAccepted(answer));
  answers.sort((left, right) => getPriority(right) - getPriority(left));

  const bodies = await convertPostBodies(
    [question, ...answers].map(({ body }) => body),
    url,
    runtime,
    call,
  );
  if (!bodies.ok) return bodies;
  const title = stripHtmlTags(question.title);
  const metadata = { title, author: getAuthorName(question), published: getCreationDate(question) };
  const isLinkedAnswerFound = answers[0]?.answer_id === linkedAnswerId;
  const fields = {
    Score: question.score,
    Asked: [metadata.published, metadata.author].filter(Boolean).join(' by '),
    Tags: question.tags?.join(', '),
    Closed: question.closed_reason,
    Answers: hasMoreAnswers ? `${answers.length} are shown; there are more with fewer votes` : answers.length,
    'The URL links to':
      linkedAnswerId && (isLinkedAnswerFound ? 'the first answer below' : 'an answer that is no longer there'),
  };
  const replies = answers.map((answer, index) => {
    const details = [`score ${answer.score ?? 0}`, escapeDisplayName(getAuthorName(answer)), getCreationDate(answer)];
    const heading = `${isAccepted(answer) ? 'Accepted answer' : 'Answer'} (${details.filter(Boolean).join(', ')})`;
    return { anchor: `${answer.answer_id}`, heading, body: bodies.value[index + 1] };
  });
  const unreadCount = question.answer_count - answers.length;
  const countSentence =
    unreadCount > 0
      ? formatUnreadCount(unreadCount, question.answer_count, 'answers')
      : `Only ${answers.length} answers were read.`;
  const message = `${countSentence} Fetch one with fewer votes by its own URL.`;
  const notices: Notice[] = hasMoreAnswers ? [{ kind: 'omitted', message }, COMMENTS_NOTICE] : [COMMENTS_NOTICE];
  return buildThreadPage(url, {
    openingPost: { anchor: 'question', heading: title, body: bodies.value[0] },
    fields,
    replies,
    metadata,
    notices,
  });
};
