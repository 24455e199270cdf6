import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startGateway } from '../../support/gateway.ts';
import { runProcess } from '../../support/processes.ts';
import { createTestUser, getInstalledPath } from './support.ts';

const SUITES = {
  '2025-11-25': [getInstalledPath('conformance-2025', '.bin/conformance'), []],
  '2026-07-28': [getInstalledPath('conformance-2026', '.bin/conformance'), ['--spec-version', '2026-07-28']],
};

/** Checks that need the suite's own sample tools, or prompts or resources, which this server does not declare. */
const NOT_APPLICABLE =
  /^Not testable: server does not list the diagnostic tool|^(prompts|resources)\/[\w/]+ returned JSON-RPC error -32601/;

// The other scenarios contain only such checks, or test sessions, which this server does not have.
test.each([
  ['2025-11-25', 'server-initialize', 1],
  ['2025-11-25', 'ping', 1],
  ['2025-11-25', 'tools-list', 1],
  ['2025-11-25', 'dns-rebinding-protection', 2],
  ['2026-07-28', 'server-stateless', 24],
  ['2026-07-28', 'tools-list', 4],
  ['2026-07-28', 'server-sse-multiple-streams', 1],
  ['2026-07-28', 'dns-rebinding-protection', 2],
  ['2026-07-28', 'caching', 4],
  ['2026-07-28', 'http-header-validation', 14],
  ['2026-07-28', 'input-required-result-unsupported-methods', 2],
])('MCP %s: %s passes its %i checks that apply', async (revision, scenario, count) => {
  const [{ url }, { project, env }, [suite, flags]] = [await startGateway(), createTestUser(), SUITES[revision]];
  const args = ['server', '--url', `${url}/mcp`, '--scenario', scenario, '--output-dir', project, ...flags];
  await runProcess(suite, args, { cwd: project, env });
  const checks = JSON.parse(readFileSync(join(project, readdirSync(project)[0], 'checks.json'), 'utf8'));
  const failures = checks.filter(({ status }) => status === 'FAILURE' || status === 'WARNING');
  expect(failures.filter(({ errorMessage }) => !NOT_APPLICABLE.test(errorMessage))).toEqual([]);
  expect(checks.filter(({ status }) => status === 'SUCCESS')).toHaveLength(count);
});
