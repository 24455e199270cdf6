import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { writeFixture } from '../../support/processes.ts';
import { startScriptedModel } from './scripted-model.ts';
import { buildClaudeEnv, CLAUDE_ARGS, configurePiModel } from './sessions.ts';
import { createTestUser, FACT, findFirstSourceId, getClaudePath, PI, startMockWeb } from './support.ts';

await startMockWeb();
const url = 'https://docs.site.test/guide';
const WRONG_FACT = FACT.replace('90', '30');

const HOSTS = {
  claude: {
    executable: getClaudePath('claude'),
    step: ['WebFetch', { url, prompt: 'keys' }],
    runSession(user, model) {
      writeFixture(join(user.project, '.claude/settings.local.json'), { permissions: { allow: ['WebFetch'] } });
      return user.run('claude', ['-p', 'go', ...CLAUDE_ARGS], buildClaudeEnv(model));
    },
  },
  pi: {
    executable: PI,
    step: ['web_fetch', { url }],
    runSession: (user, model, prompts) => user.run('pi', [...configurePiModel(user, model), '-p', ...prompts]),
  },
};

/** The model reads the guide, and then always answers with `fact`. Resolves to its requests after the first answer. */
async function listContinuations(host, fact, settings = {}, prompts = ['go']) {
  const { executable, step, runSession } = HOSTS[host];
  const user = createTestUser({ [host]: executable }, settings);
  await user.install(host);
  const model = await startScriptedModel([step], 1, ([page]) => `${fact} [${findFirstSourceId(page)}].`);
  await runSession(user, model, prompts);
  expect(model.results[0].text).toContain(FACT);
  return model.turns
    .slice(2)
    .map(({ messages }) =>
      JSON.stringify(messages.slice(messages.findLastIndex(({ role }) => role === 'assistant') + 1)),
    );
}

describe.each(Object.keys(HOSTS))('%s', (host) => {
  test('a wrong number continues the turn once, with the passage', async () => {
    expect(await listContinuations(host, WRONG_FACT)).toEqual([
      expect.stringMatching(/FAILED mismatch.*every 90 days/),
    ]);
  });

  test('a right answer ends the turn', async () => {
    expect(await listContinuations(host, FACT)).toEqual([]);
  });

  test('verify.hook: false turns the check off', async () => {
    expect(await listContinuations(host, WRONG_FACT, { verify: { hook: false } })).toEqual([]);
  });
});

test('pi checks again after the next prompt', async () => {
  const continuations = await listContinuations('pi', WRONG_FACT, {}, ['go', 'again']);
  expect(continuations.map((text) => text.includes('FAILED mismatch'))).toEqual([true, false, true]);
});
