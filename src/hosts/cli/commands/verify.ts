import { existsSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import { defineBoolean } from '../../../config/fields.ts';
import { UsageError } from '../../../core/result.ts';
import { decodeText } from '../../../extract/charset.ts';
import { isBinaryText } from '../../../extract/media-type.ts';
import { verifyTool } from '../../../tools/verify/definition.ts';
import { assertMaxOperands } from '../arguments.ts';
import { type Command, EXIT_CODES } from '../command.ts';
import { getOutputFormat } from '../output.ts';
import { describeInput, readToolArgument, writeStderr, writeStdout } from '../terminal.ts';
import { CALL_FLAGS, formatAsFlag, getToolFlags, printToolResult, runCliTool } from '../tool-command.ts';

const INPUT_HINT = 'Name one file, or send the answer to stdin.';

/** Only for the help text: the launcher runs the hook without loading this command. */
const HOOK_FLAG = defineBoolean(
  "The end-of-turn check: read an agent host's hook event on stdin, and print its reply. Always exits with 0.",
);

export const verifyCommand: Command<typeof CALL_FLAGS & { hook: typeof HOOK_FLAG }> = {
  operands: '[FILE|-]',
  description: verifyTool.description,
  exitCodeHelp:
    'Exit codes: 0 passed, 1 a claim failed or nothing is cited, 2 bad usage or configuration, 3 a source could not be checked.',
  flags: { ...getToolFlags(verifyTool), ...CALL_FLAGS, hook: HOOK_FLAG },
  examples: verifyTool.examples,
  async run(operands, flags) {
    const [path = '-'] = operands;
    assertMaxOperands(1, operands, INPUT_HINT);
    // Without this check, answer text passed as the operand would be echoed in a "no such file" error.
    if (operands.length === 0 ? process.stdin.isTTY : /\s/.test(path) && /[[\n]|:\/\//.test(path) && !existsSync(path))
      throw new UsageError(INPUT_HINT);
    // ANSI color codes in piped output would be parsed as numbers.
    const answer = stripVTControlCharacters(decodeText(await readToolArgument(path), 'charset=utf-8'));
    const inputName = describeInput(path);
    if (!answer.trim()) throw new UsageError(`${inputName} is empty. ${INPUT_HINT}`);
    if (isBinaryText(answer, 'text/markdown'))
      throw new UsageError(`${inputName} is not markdown or plain text. Convert it first.`);
    const result = await runCliTool(verifyTool, answer, flags);
    if (result.linked === undefined || getOutputFormat(flags) !== 'text')
      return printToolResult(verifyTool, result, flags);
    await writeStdout(result.linked, result.linked.endsWith('\n') ? '' : '\n');
    if (!result.ok) await writeStderr(verifyTool.formatResult(result, formatAsFlag));
    return EXIT_CODES[result.status];
  },
};
