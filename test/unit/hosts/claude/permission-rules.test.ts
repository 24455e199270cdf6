import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { VERSION } from '../../../../src/core/package-info.ts';
import { PLUGIN_SERVER_NAME, qualifyToolName } from '../../../../src/hosts/claude/mod-protocol.ts';
import { findMatchingRule } from '../../../../src/hosts/claude/permission-rules.ts';

test.each([
  ['WebFetch', 'a.test', true],
  ['WebFetch(domain:*)', 'a.test', true],
  ['WebFetch(domain:A.test.)', 'a.test:8443', true],
  ['WebFetch(domain:a.test)', 'a.test.', true],
  ['WebFetch(domain:a.test)', 'www.a.test', false],
  ['WebFetch(domain:a.test)', 'a-test', false],
  ['WebFetch(domain:*.a.test)', 'x.y.a.test', true],
  ['WebFetch(domain:*.a.test)', 'a.test', false],
  ['WebFetch(domain:a.*)', 'a.test', true],
  ['WebFetch(domain:a.*)', 'a.other.test', false],
  ['WebFetch(domain:bücher.test)', 'bücher.test', true],
  ['WebFetch(domain:[::1])', '[::1]', true],
  ['WebFetch(a.test)', 'a.test', false],
  ['WebSearch', 'a.test', false],
])('the rule %s matches a fetch from %s: %s', (rule, host, covers) => {
  expect(findMatchingRule([rule], 'WebFetch', new URL(`https://${host}/`))).toBe(covers ? rule : undefined);
});

test("the plugin's manifests agree with the code", () => {
  const read = (path) => JSON.parse(readFileSync(path, 'utf8'));
  const { name, version, mcpServers } = read('.claude-plugin/plugin.json');
  expect([version, `plugin:${name}:${Object.keys(mcpServers)}`]).toEqual([VERSION, PLUGIN_SERVER_NAME]);
  const [{ matcher }] = read('hooks/hooks.json').hooks.PreToolUse;
  expect(matcher.split('|')).toEqual([
    'WebSearch',
    'WebFetch',
    qualifyToolName('web_search'),
    qualifyToolName('web_fetch'),
  ]);
});
