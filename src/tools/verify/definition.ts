import { defineBoolean, defineString, type Field, parseFields } from '../../config/fields.ts';
import type { CallContext } from '../../core/call-context.ts';
import { type Failure, toProblem } from '../../core/result.ts';
import type { Runtime } from '../../runtime.ts';
import type { VerifyResult } from '../../verify/types.ts';
import { fetchTool } from '../fetch/definition.ts';
import { COMMON_FIELDS, type Tool } from '../tool.ts';
import { formatVerifyResult } from './format.ts';

const MAX_CONCURRENT_FETCHES = 6;

const trimmedAnswerField = defineString('The whole draft as markdown, citing by [id], link or footnote.', 200_000);
/** Not trimmed, so that reported line numbers match the input. */
const answerField: Field<string> = {
  ...trimmedAnswerField,
  parseValue: (value) => trimmedAnswerField.parseValue(value) && (value as string),
};

const fields = {
  answer: { ...answerField, isRequired: true as const },
  strict: {
    ...defineBoolean(
      'Also fail weak matches, matches on a snippet and uncited numbers, dates, versions, identifiers or quotes.',
    ),
    isHiddenFromModels: true,
  },
  writeLinks: {
    ...defineBoolean('Return the answer with its ids replaced by links to the passages.'),
    isHiddenFromModels: true,
  },
  fetch: { ...defineBoolean('First fetch the cited URLs that have not been read.'), isHiddenFromModels: true },
  timeout: COMMON_FIELDS.timeout,
};

/** Fetches each URL so that it is stored as a source. Returns the failures by source id. */
async function fetchSources(
  urlsById: Map<string, string>,
  runtime: Runtime,
  call: CallContext,
): Promise<Map<string, Failure>> {
  const failures = new Map<string, Failure>();
  const queue = urlsById.entries();
  const drainQueue = async (): Promise<void> => {
    for (const [id, url] of queue) {
      const result = await fetchTool.run(parseFields(fetchTool.fields, { url }), runtime, call);
      if (result.status !== 'found') failures.set(id, { ok: false, ...toProblem(result) });
    }
  };
  await Promise.all(Array.from({ length: MAX_CONCURRENT_FETCHES }, drainQueue));
  return failures;
}

export const verifyTool: Tool<typeof fields, VerifyResult> = {
  name: 'web_verify',
  command: 'verify',
  title: 'Check citations',
  description:
    'Before giving an answer that cites sources, check each claim against the text that was read from its source. Names the quotes, numbers, dates, versions, identifiers and citations to repair. A pass means that the source says it, not that it is true.',
  fields,
  examples: ['answer.md', 'answer.md --write-links > linked.md', 'README.md --fetch --strict --json'],
  isOpenWorld: false,
  async run(input, runtime, call) {
    const { findUnreadUrls, verifyAnswer } = await import('../../verify/verify.ts');
    if (!input.fetch) return verifyAnswer(input, runtime, call);
    const urlsById = await findUnreadUrls(input.answer, runtime, call);
    // Reserves 15% of the remaining time for verification, in case a fetch hangs.
    const failures = await call.withTimeout(call.getRemainingMs() * 0.85, (fetchCall) =>
      fetchSources(urlsById, runtime, fetchCall),
    );
    return verifyAnswer(input, runtime, call, failures);
  },
  formatResult: formatVerifyResult,
};
