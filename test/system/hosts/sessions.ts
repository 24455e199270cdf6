import { join } from 'node:path';
import { writeFixture } from '../../support/processes.ts';
import { startScriptedModel } from './scripted-model.ts';

export const CLAUDE_ARGS = ['--permission-mode', 'default', '--model', 'claude-sonnet-4-6'];
export const buildClaudeEnv = (model) => ({
  ANTHROPIC_BASE_URL: model.url,
  ANTHROPIC_API_KEY: 'dummy',
  ENABLE_TOOL_SEARCH: 'false',
});

/** Runs one headless Claude Code session. Resolves to the scripted model, with the results that it received. */
export async function runClaudeSession(user, steps, args = [], callsPerTurn = 1) {
  const model = await startScriptedModel(steps, callsPerTurn);
  await user.run('claude', ['-p', 'go', ...CLAUDE_ARGS, ...args], buildClaudeEnv(model));
  return model;
}

/** Registers the scripted model with pi, and returns the arguments that select it. */
export function configurePiModel(user, model) {
  const fake = { baseUrl: `${model.url}/v1`, api: 'openai-completions', apiKey: 'dummy', models: [{ id: 'm' }] };
  writeFixture(join(user.home, '.pi/agent/models.json'), { providers: { fake } });
  return ['--provider', 'fake', '--model', 'm', '--no-session'];
}

/** Runs one headless pi session. Resolves to the scripted model, with the events that pi printed. */
export async function runPiSession(user, steps, prompts = ['go']) {
  const model = await startScriptedModel(steps);
  const { stdout } = await user.run('pi', [...configurePiModel(user, model), '--mode', 'json', '-p', ...prompts]);
  const events = stdout.split('\n').flatMap((line) => (line.startsWith('{') ? [JSON.parse(line)] : []));
  const toolNames = model.turns.map(({ tools }) => tools.map((tool) => tool.function.name));
  return { ...model, events, toolNames, ends: events.filter(({ type }) => type === 'tool_execution_end') };
}
