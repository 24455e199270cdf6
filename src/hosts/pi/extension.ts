import { loadConfig } from '../../config/load.ts';
import type { Options } from '../../config/settings.ts';
import { UsageError } from '../../core/result.ts';
import { TOOLS } from '../../tools/registry.ts';
import { buildInputSchema, type Tool } from '../../tools/tool.ts';
import type { ReloadingRuntime } from '../reloading-runtime.ts';
import { readSkillText, type SkillName } from '../skills.ts';
import type { PiApi, PiContext, PiToolDefinition, PiToolResult, PiTui } from './api.ts';
import { registerEndOfTurnCheck } from './end-of-turn.ts';
import { createRenderers } from './render.ts';

/** pi does not truncate an extension's result, but limits its own tools to 50 KB, 2,000 lines and 4.5 MB images. */
const PI_OUTPUT_LIMIT = { chars: 25_000, bytes: 47_000, lines: 1_800, imageChars: 4_500_000 };

const createTextResult = (text: string, details?: Record<string, unknown>): PiToolResult => ({
  content: [{ type: 'text', text }],
  details,
});

/** Invalid or untrusted settings must not stop pi, so they cause a warning here and an error in each call. */
function loadPiSettings({ cwd, ui }: PiContext): Options['pi'] {
  try {
    return loadConfig({ cwd }).pi;
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    ui.notify(`lookglass: ${error.message}`, 'warning');
    return undefined;
  }
}

export function registerExtension(pi: PiApi, tui: PiTui): void {
  let runtimePromise: Promise<ReloadingRuntime> | undefined;
  /** Maps each tool's default name to the name under which it is registered. */
  const registeredNames = new Map<string, string>();
  const applyRegisteredNames = (text: string): string =>
    text.replace(/\bweb_[a-z]+\b/g, (name) => registeredNames.get(name) ?? name);
  const listWebToolNames = (): string[] => TOOLS.map(({ name }) => applyRegisteredNames(name));

  function loadRuntime(): Promise<ReloadingRuntime> {
    runtimePromise ??= import('../reloading-runtime.ts').then(({ ReloadingRuntime }) => new ReloadingRuntime());
    return runtimePromise;
  }

  function setWebToolsActive(isActive: boolean): void {
    const otherTools = pi.getActiveTools().filter((name) => !listWebToolNames().includes(name));
    pi.setActiveTools(isActive ? [...otherTools, ...listWebToolNames()] : otherTools);
  }

  function defineWebTool(tool: Tool): PiToolDefinition {
    return {
      name: tool.name,
      label: tool.title,
      description: tool.description,
      parameters: buildInputSchema(tool),
      async execute(_callId, args, signal, onUpdate, { cwd }) {
        const [reloadingRuntime, { handleToolCall }, { buildResultDetails }] = await Promise.all([
          loadRuntime(),
          import('../../tools/run-tool.ts'),
          import('./details.ts'),
        ]);
        const reportProgress = (message: string): void => onUpdate?.(createTextResult(message));
        const options = { signal, onProgress: reportProgress, hostLimit: PI_OUTPUT_LIMIT };
        const { text, image, isError, result } = await handleToolCall(
          tool,
          args,
          () => reloadingRuntime.getRuntime({ cwd }),
          options,
        );
        // Older versions of pi ignore `isError` in a result.
        if (isError || !result) throw new Error(text);
        const { content, details } = createTextResult(text, buildResultDetails(tool.command, result));
        return { content: image ? [...content, image] : content, details };
      },
      ...createRenderers(tui, tool.command, Object.keys(tool.fields)[0]),
    };
  }

  /** Defines a tool that activates the web tools and returns the text of `skill`. */
  function defineSkillTool(name: string, label: string, description: string, skill: SkillName): PiToolDefinition {
    return {
      name,
      label,
      description,
      parameters: { type: 'object', properties: {} },
      async execute() {
        setWebToolsActive(true);
        return createTextResult(
          `${listWebToolNames().join(', ')} are ready.\n\n${applyRegisteredNames(readSkillText(skill))}`,
          {},
        );
      },
      ...createRenderers(tui, name),
    };
  }

  // pi exits if two extensions register one name at load time. At `session_start`, conflicts can be detected.
  pi.on('session_start', (_event, context) => {
    if (registeredNames.size > 0) return;
    const { lazy, deepResearch } = loadPiSettings(context) ?? {};
    const tools = TOOLS.map(defineWebTool).map((tool) => ({ ...tool, defaultActive: !lazy }));
    const loaders = [
      lazy &&
        defineSkillTool(
          'web_tools',
          'Load the web tools',
          'Turn on web search, page reading and citation checking, and get their guide.',
          'web-guide',
        ),
      deepResearch &&
        defineSkillTool(
          'deep_research',
          'Deep research',
          'Get the method for researching a question in depth, with checked citations.',
          'deep-research',
        ),
    ];
    const allTools = [...tools, ...loaders.filter((tool): tool is PiToolDefinition => Boolean(tool))];
    const existingNames = new Set(pi.getAllTools().map(({ name }) => name));
    for (const { name } of allTools)
      registeredNames.set(name, existingNames.has(name) ? `lookglass_${name.replace(/^web_/, '')}` : name);
    for (const tool of allTools) {
      const description = applyRegisteredNames(tool.description);
      pi.registerTool({
        ...tool,
        name: registeredNames.get(tool.name) ?? tool.name,
        description,
        promptSnippet: tool.label,
      });
    }
    if (lazy) setWebToolsActive(false);
    const conflicts = [...registeredNames].filter(([defaultName, name]) => defaultName !== name);
    if (conflicts.length === 0) return;
    const [conflictingNames, fallbackNames] = [0, 1].map((pairIndex) =>
      conflicts.map((pair) => pair[pairIndex]).join(' and '),
    );
    context.ui.notify(
      `Another extension has ${conflictingNames}, so lookglass offers ${fallbackNames}. The other extension does not use lookglass's proxy; \`pi config\` can turn it off.`,
      'warning',
    );
  });

  registerEndOfTurnCheck(pi, async (cwd) => (await loadRuntime()).getRuntime({ cwd }));

  pi.on('session_shutdown', async () => {
    const previousRuntime = runtimePromise;
    runtimePromise = undefined;
    await (await previousRuntime)?.close();
  });

  // The note is built once, because a system prompt that changes invalidates the provider's prompt cache.
  let notePromise: Promise<string | undefined> | undefined;
  pi.on('before_agent_start', async ({ systemPrompt }, { cwd }) => {
    const fetchToolName = applyRegisteredNames('web_fetch');
    if (!pi.getActiveTools().includes(fetchToolName)) return undefined;
    notePromise ??= import('../project-note.ts').then(({ loadProjectNote }) => loadProjectNote(cwd, fetchToolName));
    const note = await notePromise;
    return note ? { systemPrompt: `${systemPrompt}\n\n${note}` } : undefined;
  });

  pi.registerCommand('web-tools', {
    description: "Turn lookglass's web tools on, or off with /web-tools off",
    async handler(args, { ui }) {
      const state = args.trim().toLowerCase() || 'on';
      if (state !== 'on' && state !== 'off') return ui.notify('Usage: /web-tools [on|off]', 'warning');
      setWebToolsActive(state === 'on');
      ui.notify(`${listWebToolNames().join(', ')} are ${state}.`, 'info');
    },
  });
}
