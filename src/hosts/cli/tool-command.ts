import { type Fields, type FieldValues, parseFields } from '../../config/fields.ts';
import { type Problem, type Status, UsageError } from '../../core/result.ts';
import { createDocumentWorkerPool } from '../../core/worker-pool.ts';
import { createRuntime } from '../../tools/create-runtime.ts';
import { runTool } from '../../tools/run-tool.ts';
import type { ArgumentFormatter, Tool } from '../../tools/tool.ts';
import { getProjectDirectory } from '../project-directory.ts';
import { formatFlagName } from './arguments.ts';
import { type Command, EXIT_CODES } from './command.ts';
import { getOutputFormat, OUTPUT_FLAGS, printData } from './output.ts';
import { loadCliConfig, SETTING_FLAGS } from './setting-flags.ts';
import { printToolText, withProgress } from './terminal.ts';

export const CALL_FLAGS = { ...OUTPUT_FLAGS, ...SETTING_FLAGS };
type CallFlags = FieldValues<typeof CALL_FLAGS>;

export const formatAsFlag: ArgumentFormatter = (name, value) =>
  value === true ? formatFlagName(name) : `${formatFlagName(name)} ${value}`;

/** Returns a tool's fields except the first, which is the operand. */
export const getToolFlags = ({ fields }: Tool): Fields => Object.fromEntries(Object.entries(fields).slice(1));

/** Runs `tool` with the settings of the working directory. */
export function runCliTool<F extends Fields, R extends { status: Status }>(
  tool: Tool<F, R>,
  operand: string | undefined,
  flags: CallFlags & Record<string, unknown>,
): Promise<R> {
  const values = Object.keys(tool.fields).map((name, index) => [name, index === 0 ? operand : flags[name]]);
  const input = parseFields(tool.fields, Object.fromEntries(values));
  const config = loadCliConfig(flags);
  const workers = createDocumentWorkerPool({ isCommand: true });
  const runtime = createRuntime(config, { workers, projectDirectory: getProjectDirectory(config) });
  return withProgress((onProgress) => runTool(tool, input, runtime, { onProgress }));
}

/** Prints `result` in the requested format. Resolves to the exit code. */
export async function printToolResult<R extends { status: Status }>(
  tool: Tool<Fields, R>,
  result: R,
  flags: CallFlags,
): Promise<number> {
  const { reason, message, next } = result as Partial<Problem>;
  const isInvalidInput = reason === 'invalid_url';
  if (isInvalidInput && getOutputFormat(flags) === 'text') throw new UsageError(`${message} ${next}`);
  if (getOutputFormat(flags) === 'text') await printToolText(tool.formatResult(result, formatAsFlag), result.status);
  else await printData(result, getOutputFormat(flags));
  return isInvalidInput ? EXIT_CODES.usage : EXIT_CODES[result.status];
}

interface ToolCommandOptions {
  /** Replaces `printToolResult`. */
  printOutput?(tool: Tool, result: { status: Status }, flags: CallFlags): Promise<number>;
  /** Loads a variant of the tool that accepts extra parameters on stdin. */
  loadStdinTool?(): Promise<Tool>;
}

/**
 * Creates the CLI command for `tool`. With the operand `-`, it reads its arguments as a JSON object from stdin.
 * @param joinOperands Builds the tool's first parameter from the operands.
 */
export function createToolCommand(
  tool: Tool,
  operands: string,
  joinOperands: (operands: string[]) => string | undefined,
  { printOutput = printToolResult, loadStdinTool }: ToolCommandOptions = {},
): Command {
  const command: Command<typeof CALL_FLAGS> = {
    operands: `${operands}|-`,
    description: `${tool.description}\nWith -, the arguments are one JSON object on stdin, with snake_case keys.`,
    flags: { ...getToolFlags(tool), ...CALL_FLAGS },
    examples: tool.examples,
    async run(values, flags) {
      const operand = joinOperands(values);
      if (operand !== '-') return printOutput(tool, await runCliTool(tool, operand, flags), flags);
      const stdinTool = (await loadStdinTool?.()) ?? tool;
      const input = await (await import('./stdin-arguments.ts')).readStdinArguments(stdinTool.fields, flags);
      return printOutput(
        tool,
        await runCliTool(stdinTool, Object.values(input)[0] as string, { ...flags, ...input }),
        flags,
      );
    },
  };
  return command;
}
