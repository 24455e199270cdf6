import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DOCUMENT_BUILDERS } from './documents.ts';
import { type BenchmarkInput, buildAnswer } from './inputs.ts';
import { CLI_PATH, type ProcessOptions, runNode, type Session, type ToolCall } from './interfaces.ts';
import { buildUniqueQuery, buildUniqueUrl } from './mock-sites.ts';

/** Does the untimed preparation, and returns a function that builds each timed call. */
export type Job = (input: BenchmarkInput, options: ProcessOptions, session: Session) => Promise<() => ToolCall>;

export async function fetchWithCli(
  input: BenchmarkInput,
  options: ProcessOptions,
): Promise<{ id: string; url: string; markdown: string }> {
  return JSON.parse(
    (await runNode([CLI_PATH, 'fetch', buildUniqueUrl(input), '--size', 'full', '--json'], options)).stdout,
  );
}

const createSearchJob =
  (depth: string): Job =>
  async (input) =>
  () => ({
    command: 'search',
    args: { query: buildUniqueQuery(input), max_results: input.searchHits.length, depth },
  });

const createCachedFetchJob =
  (buildArgs: (input: BenchmarkInput) => ToolCall['args']): Job =>
  async (input, _options, session) => {
    const url = buildUniqueUrl(input);
    await session.timeCall({ command: 'fetch', args: { url } });
    return () => ({ command: 'fetch', args: { url, ...buildArgs(input) } });
  };

const createDownloadJob =
  (kind: string): Job =>
  async (input) =>
  () => ({ command: 'fetch', args: { url: buildUniqueUrl(input, kind) } });

const createVerifyJob =
  (command: ToolCall['command'], parameterName: string, reword = (answer: string): string => answer): Job =>
  async (input, options, session) => {
    const { markdown, id, url } = await fetchWithCli(input, options);
    await session.timeCall({ command: 'fetch', args: { url } });
    return () => ({ command, args: { [parameterName]: reword(buildAnswer(markdown, id, input.claimCount)) } });
  };

/** Each question differs from the last, and one of the paragraphs answers it. */
function createQuestionBuilder({ paragraphs }: BenchmarkInput): () => string {
  let index = 0;
  return () => paragraphs[index++ % paragraphs.length]?.split(' ').slice(2, 10).join(' ').replace(/^\W+/, '') ?? '';
}

export const JOBS: Record<string, Job> = {
  'search, links': createSearchJob('links'),
  'search, snippets': createSearchJob('snippets'),
  'search, full': createSearchJob('full'),
  'fetch, new': createDownloadJob('page'),
  'fetch, cached': createCachedFetchJob(() => ({})),
  'fetch, paged': createCachedFetchJob(({ html }) => ({ size: 's', page: Math.ceil(html.length / 50_000) })),
  'fetch, focused': createCachedFetchJob(() => ({
    query: 'which exception is raised for an invalid argument',
    size: 's',
  })),
  'fetch, PDF': createDownloadJob('pdf'),
  ...Object.fromEntries(Object.keys(DOCUMENT_BUILDERS).map((kind) => [`fetch, ${kind}`, createDownloadJob(kind)])),
  async 'search, site'(input) {
    const buildQuestion = createQuestionBuilder(input);
    return () => ({
      command: 'search',
      args: { query: buildQuestion(), site: `https://site.test/manual/${input.sizeName}/` },
    });
  },
  async 'installed package'(input, { cwd }) {
    const directory = join(cwd, 'node_modules/items');
    const declarations = input.paragraphs.map(
      (text, index) => `/** ${text} */\nexport function getItem${index}(): void;\n`,
    );
    mkdirSync(directory, { recursive: true });
    writeFileSync(join(cwd, 'package.json'), JSON.stringify({ dependencies: { items: '1.0.0' } }));
    writeFileSync(join(directory, 'package.json'), JSON.stringify({ name: 'items', version: '1.0.0' }));
    writeFileSync(join(directory, 'index.d.ts'), declarations.join(''));
    const buildQuestion = createQuestionBuilder(input);
    return () => ({ command: 'fetch', args: { url: 'pkg:npm/items', query: buildQuestion() } });
  },
  async extract({ html }, { cwd }) {
    writeFileSync(join(cwd, 'page.html'), html);
    return () => ({ command: 'extract', args: { file: 'page.html' } });
  },
  verify: createVerifyJob('verify', 'answer'),
  'end-of-turn hook': createVerifyJob('hook', 'last_assistant_message'),
};

/** These run with a data directory in which the models are installed. */
export const MODEL_JOBS: Record<string, Job> = {
  'search, reranked': createSearchJob('snippets'),
  // A verbatim claim needs no model.
  'verify, with its model': createVerifyJob('verify', 'answer', (answer) => answer.replace(/^\S+ \S+/gm, '$& also')),
};

/** The interfaces of the jobs that do not have all. A gateway never reads its own disk for a client. */
export const INTERFACES_BY_JOB: Record<string, string[]> = {
  extract: ['library', 'cli'],
  'installed package': ['library', 'cli', 'mcp', 'pi'],
  'end-of-turn hook': ['cli'],
};
