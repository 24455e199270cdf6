// A child process that hosts the built library, or the pi extension under a mock of pi, and times each call.
import { readFileSync } from 'node:fs';
import type { PiApi, PiContext, PiToolDefinition } from '../../src/hosts/pi/api.ts';
import type * as Library from '../../src/index.ts';
import type { ToolCall } from './interfaces.ts';

/** Resolves to whether the call succeeded. */
type CallHandler = (call: ToolCall) => Promise<boolean>;

const importBuiltFile = <Exports>(name: string): Promise<Exports> =>
  import(new URL(`../../dist/${name}`, import.meta.url).href);

async function startLibrary(): Promise<CallHandler> {
  const { createWeb, extract, loadConfig } = await importBuiltFile<typeof Library>('index.js');
  const web = createWeb({ ...loadConfig(), projectDirectory: process.cwd() });
  const toCamelCase = (name: string): string => name.replace(/_./g, (match) => match.slice(1).toUpperCase());
  return async ({ command, args }) => {
    const [first, ...rest] = Object.entries(args);
    const operand = String(first?.[1]);
    if (command === 'hook') return false;
    if (command === 'extract') return extract(readFileSync(operand, 'utf8')).markdown.length > 0;
    const options = Object.fromEntries(rest.map(([name, value]) => [toCamelCase(name), value]));
    return (await web[command](operand, options)).status === 'found';
  };
}

async function startPi(): Promise<CallHandler> {
  const tools = new Map<string, PiToolDefinition>();
  const context = { cwd: process.cwd(), ui: { notify() {} } };
  const pi: Partial<PiApi> = {
    on: (event: string, handler: (event: never, context: PiContext) => unknown) =>
      event === 'session_start' && handler({} as never, context),
    registerTool: (tool) => tools.set(tool.name, tool),
    registerCommand() {},
    getAllTools: () => [],
  };
  (await importBuiltFile<{ registerExtension(pi: object, tui: object): void }>('pi-extension.cjs')).registerExtension(
    pi,
    {},
  );
  return async ({ command, args }) =>
    Boolean(await tools.get(`web_${command}`)?.execute('id', args, undefined, undefined, context));
}

const handleCall = await (process.argv[2] === 'pi' ? startPi() : startLibrary());
process.on('message', async (call: ToolCall) => {
  const startMs = performance.now();
  const isSuccess = await handleCall(call);
  process.send?.({ isSuccess, durationMs: performance.now() - startMs });
});
process.send?.('ready');
