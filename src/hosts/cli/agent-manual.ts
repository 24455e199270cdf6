import { TOOLS } from '../../tools/registry.ts';
import { readSkillText } from '../skills.ts';
import { COMMANDS } from './command-registry.ts';
import { EXIT_CODE_HELP, formatFlagRow } from './help.ts';
import { getToolFlags } from './tool-command.ts';

const INTRODUCTION = `# lookglass

Web search, page reading and citation checking from a shell. stdout is the result; add --json for data.
${EXIT_CODE_HELP}
search and fetch also take their arguments as one JSON object on stdin, which needs no shell quoting:
\`lookglass search - <<< '{"query": "...", "max_results": 3}'\`. The guide below writes --no-cache as \`no_cache\`, and so on.`;

/** Builds the `--llms` manual, for an agent that has only a shell. */
export async function buildAgentManual(): Promise<string> {
  const sections = TOOLS.map(async (tool) => {
    const command = await COMMANDS[tool.command]?.loadCommand();
    const flags = Object.entries(getToolFlags(tool)).filter(([, field]) => !field.isHiddenFromModels);
    return [
      `## lookglass ${tool.command} ${command?.operands}`,
      tool.description,
      ...flags.map((flag) => `- ${formatFlagRow(flag).join(': ')}`),
      `Example: lookglass ${tool.command} ${tool.examples[0]}`,
    ].join('\n');
  });
  const text = [INTRODUCTION, ...(await Promise.all(sections)), readSkillText('web-guide')].join('\n\n');
  return TOOLS.reduce((result, { name, command }) => result.replaceAll(name, `lookglass ${command}`), text);
}
