// Runs in Claude Code's own runtime, which has no Node APIs. Claude Code analyzes this source before it runs it, so the
// `on(…)` and `$.…` calls must be literal.
import {
  type BuiltInResponse,
  type BuiltInTool,
  MOD_ACTION_ARGUMENT,
  MOD_RESPONSE_KEY,
  PLUGIN_SERVER_NAME,
  qualifyToolName,
  REPLACEMENT_TOOLS,
} from './mod-protocol.ts';

interface PermissionResult {
  decision: 'allow' | 'ask' | 'deny';
  reason?: string;
  rule?: string;
}
interface ModEngine {
  env: { set(name: string, value: string): Promise<unknown> };
  tool: { check(call: { tool: BuiltInTool; input: unknown }): Promise<PermissionResult> };
  mcp: {
    connect(server: string): Promise<unknown>;
    call(
      server: string,
      tool: string,
      args: object,
    ): Promise<{ content: { text?: string }[]; _meta?: Record<string, unknown> }>;
  };
}
type NextHook<E, R> = ((event: E) => Promise<R>) & { called?: boolean; error?: { message?: string } };
type ModHook<E, R> = ($: ModEngine, event: E, next: NextHook<E, R>) => R | Promise<R>;
type RegisterHook = <E, R>(event: string, matcher: object, hook: ModHook<E, R>) => { catch(hook: ModHook<E, R>): void };

type ToolCallEvent = { tool: BuiltInTool; tool_use_id: string } & Record<string, unknown>;
type ToolCheckEvent = { tool: string; input: { url?: unknown; site?: unknown } };

const FETCH_DESCRIPTION = `Reads a web page or PDF and returns its exact text as markdown, not a summary.
- A short page comes whole. Of a long page you get the passages that match \`prompt\`, so put the words that you are looking for there.
- \`offset\` reads a long page in order instead: start with 0, and each result gives the next.
- http is upgraded to https. A redirect to another host is reported: call again with the new URL.
- Each result has a source id. Cite it as [id], and check a draft's citations with ${qualifyToolName('web_verify')}.
- For exact matches, an outline, links or an archived copy, use ${qualifyToolName('web_fetch')}.`;

const activeCallIds = new Set<string>();

/** Registers the call in a variable that the plugin's hook reads. The hook denies every unregistered built-in call. */
async function markCallAsHandled(
  $: ModEngine,
  event: ToolCallEvent,
  next: NextHook<ToolCallEvent, BuiltInResponse>,
): Promise<BuiltInResponse> {
  activeCallIds.add(event.tool_use_id);
  await $.env.set('CALLS_FOR_LOOKGLASS', [...activeCallIds].join(' '));
  return next(event).finally(() => activeCallIds.delete(event.tool_use_id));
}

async function callPluginServer<T>(
  $: ModEngine,
  tool: BuiltInTool,
  action: 'answer' | 'locate',
  input: object,
): Promise<T> {
  // In an interactive session the server may still be starting. If connecting fails, `call` reports the cause.
  await $.mcp.connect('web').catch(() => {});
  const { content, _meta } = await $.mcp.call(PLUGIN_SERVER_NAME, REPLACEMENT_TOOLS[tool], {
    ...input,
    [MOD_ACTION_ARGUMENT]: action,
  });
  if (!_meta?.[MOD_RESPONSE_KEY]) throw new Error(content.map(({ text }) => text).join(' '));
  return _meta[MOD_RESPONSE_KEY] as T;
}

function runBuiltInReplacement($: ModEngine, event: ToolCallEvent): Promise<BuiltInResponse> {
  const { url, prompt, offset, query, allowed_domains, blocked_domains } = event;
  const input = event.tool === 'WebFetch' ? { url, prompt, offset } : { query, allowed_domains, blocked_domains };
  return callPluginServer($, event.tool, 'answer', input);
}

const formatServerFailure = (cause = 'no cause given'): string =>
  `Could not look: lookglass did not respond (${cause}). The built-in tool was not used instead, as it would bypass the user's proxy. Ask the user to check the server in /mcp.`;

/** Applies session and organization rules to the plugin's tools. The server sees only the rules in settings files. */
async function applyBuiltInRules(
  $: ModEngine,
  event: ToolCheckEvent,
  next: NextHook<ToolCheckEvent, PermissionResult>,
): Promise<PermissionResult> {
  const pluginToolResult = await next(event);
  if (pluginToolResult.decision === 'deny') return pluginToolResult;
  const isSearch = event.tool === qualifyToolName('web_search');
  let builtInResult = isSearch ? await $.tool.check({ tool: 'WebSearch', input: event.input }) : undefined;
  // A search in a site reads its pages, so the rules for fetching that site apply too.
  const target = isSearch ? event.input.site : event.input.url;
  if (target && (!builtInResult?.rule || builtInResult.decision === 'allow')) {
    const { url } = await callPluginServer<{ url?: string }>($, 'WebFetch', 'locate', { url: target });
    if (url) builtInResult = await $.tool.check({ tool: 'WebFetch', input: { url, prompt: '' } });
  }
  if (!builtInResult?.rule || builtInResult.decision === 'allow') return pluginToolResult;
  return {
    decision: builtInResult.decision,
    reason: `The user's Claude Code permission rule ${builtInResult.rule} covers this.`,
  };
}

export function register(on: RegisterHook): void {
  on('tool.call', { tool: ['WebSearch', 'WebFetch'] }, markCallAsHandled).catch((_$, event, next) =>
    next.called ? next(event) : { deny: formatServerFailure(next.error?.message) },
  );
  // `tool.run` follows Claude Code's permission check. Without `catch`, a failed hook would let the built-in run.
  on('tool.run', { tool: ['WebSearch', 'WebFetch'] }, runBuiltInReplacement).catch((_$, _e, next) => ({
    deny: formatServerFailure(next.error?.message),
  }));
  on('tool.check', { tool: /^mcp__plugin_lookglass_web__web_(search|fetch)$/ }, applyBuiltInRules).catch(
    (_$, _e, next) => ({
      decision: 'deny',
      reason: formatServerFailure(next.error?.message),
    }),
  );
  on('tool.describe', { tool: 'WebFetch' }, () => ({ description: FETCH_DESCRIPTION }));
}
