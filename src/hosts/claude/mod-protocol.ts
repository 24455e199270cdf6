// Also bundled into the mod, which has no Node APIs.

/** Must match the plugin and server names in .claude-plugin/plugin.json. */
export const PLUGIN_SERVER_NAME = 'plugin:lookglass:web';

/** The lookglass tool that replaces each built-in tool. */
export const REPLACEMENT_TOOLS = { WebSearch: 'web_search', WebFetch: 'web_fetch' } as const;
export type BuiltInTool = keyof typeof REPLACEMENT_TOOLS;

export const qualifyToolName = (tool: string): string => `mcp__plugin_lookglass_web__${tool}`;

/**
 * A mod can call only listed tools, so it selects an action with this extra argument: `answer` returns the built-in's
 * result format, and `locate` the URL that a fetch would read. Permission rules also apply to these calls.
 */
export const MOD_ACTION_ARGUMENT = 'for_mod';

/** The key in `_meta` for the response to a mod action. */
export const MOD_RESPONSE_KEY = 'lookglass/mod';

/** A mod's response to a tool call: the built-in's result, or an error message for the model. */
export type BuiltInResponse = { result: object } | { deny: string };
