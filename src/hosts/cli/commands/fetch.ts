import { UsageError } from '../../../core/result.ts';
import { fetchTool } from '../../../tools/fetch/definition.ts';
import { assertMaxOperands } from '../arguments.ts';
import { createToolCommand } from '../tool-command.ts';

function getUrlOperand(operands: string[]): string | undefined {
  assertMaxOperands(1, operands, 'fetch reads one URL; a question goes in --query "…".');
  if (/^(?:[.~]{1,2}[/\\]|\/(?!\/)|[A-Za-z]:\\)/.test(operands[0] ?? ''))
    throw new UsageError('fetch reads URLs. For a file, use lookglass extract.');
  return operands[0];
}

export const fetchCommand = createToolCommand(fetchTool, 'URL|ID', getUrlOperand, {
  loadStdinTool: async () => (await import('../../prompted-fetch.ts')).promptedFetchTool,
});
