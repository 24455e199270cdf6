// The plugin's PreToolUse hook, which runs with or without the mod. Only exit code 2 blocks a call, so the command in
// hooks.json maps every failure, including a missing `node`, to 2. It must parse in sh and in Windows PowerShell 5.1,
// which has no `||`: `$? - $true + 0` is 0 after success in both, since sh expands `$true` to nothing.
import { json } from 'node:stream/consumers';
import { type BuiltInTool, qualifyToolName, REPLACEMENT_TOOLS } from './mod-protocol.ts';

interface PreToolUseEvent {
  tool_name: string;
  tool_use_id: string;
  tool_input: { url?: unknown; site?: unknown };
}
type PermissionDecision = [decision: 'deny' | 'ask', reason: string] | undefined;

/** Allows a built-in tool only if the mod has registered `callId` as a call that it will handle. */
function decideBuiltInPermission(tool: BuiltInTool, callId: string): PermissionDecision {
  if (process.env.CALLS_FOR_LOOKGLASS?.split(' ').includes(callId)) return undefined;
  return ['deny', `lookglass replaces ${tool} here. Call ${qualifyToolName(REPLACEMENT_TOOLS[tool])} instead.`];
}

/** The server enforces `deny` rules, but only a hook can show the permission prompt for an `ask` rule. */
async function decidePluginToolPermission(tool: BuiltInTool, target: unknown): Promise<PermissionDecision> {
  const { readPermissionRules, findMatchingRule } = await import('./permission-rules.ts');
  const { ask } = readPermissionRules();
  if (ask.length === 0) return undefined;
  const [{ resolveFetchUrl }, { ReloadingRuntime }] = await Promise.all([
    import('./tool-handler.ts'),
    import('../reloading-runtime.ts'),
  ]);
  const reloadingRuntime = new ReloadingRuntime();
  const url = tool === 'WebFetch' ? await resolveFetchUrl(target, () => reloadingRuntime.getRuntime()) : undefined;
  await reloadingRuntime.close();
  // Only the server can resolve the source id of a private page, so an unresolved target matches any host.
  const rule =
    tool === 'WebFetch' && !url ? ask.find((candidate) => candidate.includes(tool)) : findMatchingRule(ask, tool, url);
  return rule
    ? ['ask', `Your permission rule ${rule} asks before ${url ? `reading ${url.host}` : 'this'}.`]
    : undefined;
}

async function decidePermission({
  tool_name: name,
  tool_use_id: callId,
  tool_input: input,
}: PreToolUseEvent): Promise<PermissionDecision> {
  const tool = (Object.keys(REPLACEMENT_TOOLS) as BuiltInTool[]).find((candidate) =>
    [candidate, qualifyToolName(REPLACEMENT_TOOLS[candidate])].includes(name),
  );
  if (!tool) return undefined;
  if (tool === name) return decideBuiltInPermission(tool, callId);
  const decision = await decidePluginToolPermission(tool, input.url);
  // A search in a site reads its pages, so the rules for fetching that site apply too.
  return decision ?? (input.site ? decidePluginToolPermission('WebFetch', input.site) : undefined);
}

export async function runHook(): Promise<void> {
  const decision = await decidePermission((await json(process.stdin)) as PreToolUseEvent).catch(
    (error: Error): PermissionDecision => ['deny', error.message],
  );
  if (decision) {
    const [permissionDecision, permissionDecisionReason] = decision;
    const hookSpecificOutput = { hookEventName: 'PreToolUse', permissionDecision, permissionDecisionReason };
    console.log(JSON.stringify({ hookSpecificOutput }));
  }
}
