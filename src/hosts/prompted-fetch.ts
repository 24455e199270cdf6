import { defineString, type Field } from '../config/fields.ts';
import type { FetchResult } from '../fetch/types.ts';
import { fetchTool } from '../tools/fetch/definition.ts';
import type { Tool } from '../tools/tool.ts';

const MAX_QUERY_CHARS = 2_000;

/**
 * Words that describe the task ("summarize this page") and not a subject. As a query they would select unrelated
 * sentences when the caller needs the whole page.
 */
const INSTRUCTION_WORDS =
  /^(summar\w*|extract\w*|return|give|get|show|list|read|fetch|provide|describe|explain|tell|say|says|include|including|please|page|webpage|site|article|post|document|documentation|docs|text|contents?|information|details?|overview|main|key|important|points?|ideas?|topics?|sections?|full|whole|entire|complete|all|everything|verbatim|exact|exactly|raw|markdown|brief|briefly)$/i;

async function hasSubject(prompt: string): Promise<boolean> {
  const { isStopWord } = await import('../text/terms.ts');
  return prompt
    .toLowerCase()
    .split(/[\s!-/:-?]+/)
    .some((word) => word && !INSTRUCTION_WORDS.test(word) && !isStopWord(word));
}

const prompt: Field<string> = {
  ...defineString(
    'The information to look for. For a long page, only the matching passages are returned, if there are any.',
  ),
  parseValue: (value) => (typeof value === 'string' ? value.trim().slice(0, MAX_QUERY_CHARS) : undefined),
};
const fields = { ...fetchTool.fields, prompt };

/**
 * The fetch tool with the `prompt` parameter of Claude Code's WebFetch. WebFetch requires `prompt`, so unlike `query`
 * it is only a hint: without a match, the result is the first page.
 */
export const promptedFetchTool: Tool<typeof fields, FetchResult> = {
  ...fetchTool,
  fields,
  async run({ prompt, ...input }, runtime, call, hostLimit) {
    const firstPage = await fetchTool.run(input, runtime, call, hostLimit);
    const hasExplicitSelection =
      (input.query ?? input.find ?? input.offset) !== undefined || input.page > 1 || input.view !== 'main';
    if (
      !prompt ||
      hasExplicitSelection ||
      firstPage.status !== 'found' ||
      (firstPage.pages === 1 && !firstPage.isHeadingSuggestion) ||
      !(await hasSubject(prompt))
    )
      return firstPage;
    const { fetchPage } = await import('../fetch/fetch-page.ts');
    const queryResult = await fetchPage(
      { ...input, query: prompt, noCache: false, isContinuation: true, hostLimit },
      runtime,
      call,
    );
    if (queryResult.status !== 'found' || !queryResult.passages) return firstPage;
    const missing = queryResult.passages.missing.filter((word) => !INSTRUCTION_WORDS.test(word));
    const { cached, cacheAgeSeconds } = firstPage;
    return { ...queryResult, passages: { ...queryResult.passages, missing }, cached, cacheAgeSeconds };
  },
};
