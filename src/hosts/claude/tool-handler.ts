import { getMonotonicMs } from '../../core/clock.ts';
import { createFailure, type Failure, UsageError } from '../../core/result.ts';
import { parseUrlInput } from '../../core/url.ts';
import type { FetchResult } from '../../fetch/types.ts';
import type { Runtime } from '../../runtime.ts';
import type { SearchResult } from '../../search/types.ts';
import { stripControlCharacters } from '../../text/strip-controls.ts';
import { deriveRuntime } from '../../tools/create-runtime.ts';
import { fetchTool } from '../../tools/fetch/definition.ts';
import { handleToolCall, type RunToolOptions } from '../../tools/run-tool.ts';
import { searchTool } from '../../tools/search/definition.ts';
import { type ArgumentFormatter, formatToolArgument } from '../../tools/tool.ts';
import { formatProblem } from '../../tools/untrusted-text.ts';
import type { ToolHandler } from '../mcp/server.ts';
import { promptedFetchTool } from '../prompted-fetch.ts';
import { type BuiltInResponse, MOD_ACTION_ARGUMENT, MOD_RESPONSE_KEY, qualifyToolName } from './mod-protocol.ts';
import { findMatchingRule, readPermissionRules } from './permission-rules.ts';

type ToolArguments = Record<string, unknown>;

/** The Claude API's limit for an image as base64. */
const MAX_IMAGE_CHARS = 5_000_000;

const createRuleDenialFailure = (rule: string): Failure =>
  createFailure(
    'denied',
    `The user's Claude Code permission rule ${rule} covers this.`,
    'Do not work around it. Use another source, or ask the user.',
  );

/** Claude Code grants permission per host, so a fetch must not follow a redirect to another host. */
const sameHost = { ...fetchTool.fields.sameHost, default: true };
const pluginFetchTool: typeof fetchTool = { ...fetchTool, fields: { ...fetchTool.fields, sameHost } };

/** Appends `note` to the first line, which is outside the untrusted text. */
const appendToStatusLine = (text: string, note: string): string => text.replace(/$/m, ` ${note}`);

/** The fetch tool as WebFetch: it accepts `offset`, and its text is phrased in terms of WebFetch's parameters. */
const webFetchTool: typeof promptedFetchTool = {
  ...promptedFetchTool,
  fields: {
    ...promptedFetchTool.fields,
    sameHost,
    offset: { ...promptedFetchTool.fields.offset, isHiddenFromModels: false as boolean },
  },
  formatResult(result) {
    const pluginToolName = qualifyToolName(fetchTool.name);
    if (result.status !== 'found') {
      return (
        fetchTool.formatResult(result, formatToolArgument) +
        (/\bvia:/.test(result.next) ? ` That is a parameter of ${pluginToolName}.` : '')
      );
    }
    const formatArgument: ArgumentFormatter = (name, value) => {
      if (name === 'page') return formatToolArgument('offset', result.nextOffset ?? 0);
      return name === 'query'
        ? `${formatToolArgument('prompt', value)} and no offset`
        : `${formatToolArgument(name, value)} in ${pluginToolName}`;
    };
    const text = fetchTool.formatResult({ ...result, outline: undefined }, formatArgument);
    // WebFetch's result is a string.
    if (result.image?.data) return appendToStatusLine(text, `To see the image, fetch it with ${pluginToolName}.`);
    return result.passages?.complete === false
      ? appendToStatusLine(text, 'With WebFetch, offset: 0 reads from the start.')
      : text;
  },
};

function upgradeToHttps(url: unknown): unknown {
  const parsed = typeof url === 'string' ? parseUrlInput(url) : undefined;
  return parsed?.ok ? parsed.value.href.replace(/^http:/, 'https:') : url;
}

/** WebFetch reports these outcomes as results, and all others as errors. */
const HTTP_STATUS: Record<string, [number, string]> = {
  found: [200, 'OK'],
  not_found: [404, 'Not Found'],
  redirected: [302, 'Redirect'],
};

async function runAsWebFetch(
  args: ToolArguments,
  getRuntime: () => Runtime,
  options: RunToolOptions,
): Promise<BuiltInResponse> {
  const startMs = getMonotonicMs();
  const url = upgradeToHttps(args.url);
  const response = await handleToolCall(webFetchTool, { ...args, url }, getRuntime, options);
  const page = response.result as FetchResult | undefined;
  const isFromOffset = page?.status === 'found' && args.offset;
  const text = isFromOffset
    ? appendToStatusLine(response.text, `This counts from character ${Number(args.offset)}.`)
    : response.text;
  const [code, codeText] = (page && HTTP_STATUS[page.status === 'found' ? 'found' : page.reason]) ?? [];
  if (!code) return { deny: text };
  const durationMs = Math.round(getMonotonicMs() - startMs);
  return { result: { url, code, codeText, bytes: Buffer.byteLength(text), durationMs, result: text } };
}

async function runAsWebSearch(
  args: ToolArguments,
  getRuntime: () => Runtime,
  options: RunToolOptions,
): Promise<BuiltInResponse> {
  const startMs = getMonotonicMs();
  const { text, isError, result } = await handleToolCall(searchTool, args, getRuntime, options);
  if (isError) return { deny: text };
  const content = (result as SearchResult).results.map(({ title, url }) => ({
    title: stripControlCharacters(title),
    url,
  }));
  const results = [
    { tool_use_id: 'lookglass', content },
    content.length > 0 ? appendToStatusLine(text, 'WebFetch takes only its URL.') : text,
  ];
  return {
    result: { query: args.query, results, durationSeconds: (getMonotonicMs() - startMs) / 1000, searchCount: 1 },
  };
}

/** Resolves a URL or source id to the URL that a fetch would read. Undefined if the fetch would fail to start. */
export async function resolveFetchUrl(target: unknown, getRuntime: () => Runtime): Promise<URL | undefined> {
  try {
    const url = await (await import('../../fetch/fetch-page.ts')).resolveUrl(String(target).trim(), getRuntime());
    return url.ok ? url.value : undefined;
  } catch (error) {
    if (error instanceof UsageError) return undefined;
    throw error;
  }
}

/** `isError` is always false, because Claude Code drops the `_meta` of an error. */
const createModResponse = (payload: object): Awaited<ReturnType<ToolHandler>> => ({
  text: '',
  isError: false,
  meta: { [MOD_RESPONSE_KEY]: payload },
});

/** Handles a call to the plugin's server, from the model or the mod, under the user's WebSearch and WebFetch rules. */
export const handleClaudeToolCall: ToolHandler = async (tool, rawArguments, getRuntime, mcpOptions) => {
  const options = {
    ...mcpOptions,
    hostLimit: { chars: Infinity, ...mcpOptions.hostLimit, imageChars: MAX_IMAGE_CHARS },
  };
  const { [MOD_ACTION_ARGUMENT]: modAction, ...args } = (rawArguments ?? {}) as ToolArguments;
  if (modAction === 'locate') return createModResponse({ url: (await resolveFetchUrl(args.url, getRuntime))?.href });
  const isFetch = tool.name === fetchTool.name;
  const getRestrictedRuntime = (): Runtime => {
    const { deny, ask } = readPermissionRules();
    const rule = tool.name === searchTool.name ? findMatchingRule(deny, 'WebSearch') : undefined;
    if (rule) throw new UsageError(formatProblem({ ...createRuleDenialFailure(rule), status: 'could_not_look' }));
    // A URL or site gets a permission prompt, but the pages of search results cannot, so there `ask` acts as `deny`.
    const rules = isFetch || args.site ? deny : [...deny, ...ask];
    const denyUrl = (url: URL): Failure | undefined => {
      const matchingRule = findMatchingRule(rules, 'WebFetch', url);
      return matchingRule ? createRuleDenialFailure(matchingRule) : undefined;
    };
    return deriveRuntime(getRuntime(), { denyUrl });
  };
  if (modAction === 'answer')
    return createModResponse(await (isFetch ? runAsWebFetch : runAsWebSearch)(args, getRestrictedRuntime, options));
  return handleToolCall(isFetch ? pluginFetchTool : tool, args, getRestrictedRuntime, options);
};
