// The subset of pi's extension API that this extension uses. Importing pi's types would require installing pi.

export interface PiComponent {
  render(width: number): string[];
  invalidate(): void;
}

/** The functions of pi's terminal library that depend on how pi measures character widths. */
export interface PiTui {
  truncateToWidth(text: string, width: number, ellipsis?: string): string;
  wrapTextWithAnsi(text: string, width: number): string[];
}

export interface PiTheme {
  fg(color: string, text: string): string;
  bold(text: string): string;
}

export interface PiToolResult {
  content: ({ type: 'text'; text: string } | { type: 'image'; data: string; mimeType: string })[];
  details: Record<string, unknown> | undefined;
}

export interface PiContext {
  cwd: string;
  ui: { notify(message: string, level: 'info' | 'warning'): void };
}

interface PiRenderContext {
  isError: boolean;
  keyHint?(keybinding: string, description: string): string;
}

export interface PiToolDefinition {
  name: string;
  label: string;
  description: string;
  promptSnippet?: string;
  parameters: object;
  defaultActive?: boolean;
  execute(
    callId: string,
    args: unknown,
    signal: AbortSignal | undefined,
    onUpdate: ((partial: PiToolResult) => void) | undefined,
    context: PiContext,
  ): Promise<PiToolResult>;
  renderCall?(args: Record<string, unknown> | undefined, theme: PiTheme): PiComponent;
  renderResult?(
    result: PiToolResult,
    options: { expanded: boolean; isPartial: boolean },
    theme: PiTheme,
    context: PiRenderContext,
  ): PiComponent;
}

export interface PiMessage {
  role: string;
  customType?: string;
  content?: string | { text?: string }[];
}

interface PiSettleEvent {
  outcome: string;
  entries: object[];
  context: { contextMessages: PiMessage[] };
}

export interface PiApi {
  on(
    event: 'agent_before_settle',
    handler: (
      event: PiSettleEvent,
      context: PiContext,
    ) => Promise<{ entries: object[]; continue: boolean } | undefined>,
  ): void;
  on(event: 'session_start' | 'session_shutdown', handler: (event: unknown, context: PiContext) => unknown): void;
  on(
    event: 'before_agent_start',
    handler: (event: { systemPrompt: string }, context: PiContext) => Promise<{ systemPrompt: string } | undefined>,
  ): void;
  registerTool(tool: PiToolDefinition): void;
  registerCommand(
    name: string,
    command: { description: string; handler(args: string, context: PiContext): Promise<void> },
  ): void;
  getAllTools(): { name: string }[];
  getActiveTools(): string[];
  setActiveTools(names: string[]): void;
}
