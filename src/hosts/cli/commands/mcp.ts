import { once } from 'node:events';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { defineBoolean, isRecord } from '../../../config/fields.ts';
import { handleToolCall } from '../../../tools/run-tool.ts';
import { findClientRoot } from '../../mcp/client-root.ts';
import { IdleWarmUp } from '../../mcp/idle-warm-up.ts';
import { createMcpServer } from '../../mcp/server.ts';
import { ReloadingRuntime } from '../../reloading-runtime.ts';
import { assertMaxOperands } from '../arguments.ts';
import type { Command } from '../command.ts';
import { getFlagOverrides, SETTING_FLAGS } from '../setting-flags.ts';

const FLAGS = {
  claudeCode: defineBoolean(
    "Serve the Claude Code plugin: enforce the user's WebSearch and WebFetch permission rules.",
  ),
  ...SETTING_FLAGS,
};

export const mcpCommand: Command<typeof FLAGS> = {
  operands: '',
  flags: FLAGS,
  examples: ['', '--proxy socks5://127.0.0.1:9050'],
  async run(operands, flags) {
    assertMaxOperands(0, operands);
    const reloadingRuntime = new ReloadingRuntime();
    const handleCall = flags.claudeCode
      ? (await import('../../claude/tool-handler.ts')).handleClaudeToolCall
      : handleToolCall;
    let hostDirectory = process.env.CLAUDE_PROJECT_DIR;
    const getRuntime = () => reloadingRuntime.getRuntime({ overrides: getFlagOverrides(flags) }, hostDirectory);
    const warmUp = new IdleWarmUp();
    serveStdio(() => {
      const server = createMcpServer(getRuntime, async (tool, input, ...otherArguments) => {
        const isPackageCall = isRecord(input) && /^\s*pkg:/i.test(String(input.url));
        if (isPackageCall && !process.env.CLAUDE_PROJECT_DIR) hostDirectory = await findClientRoot(server);
        return warmUp.pauseDuring(() => handleCall(tool, input, ...otherArguments));
      });
      return server;
    });
    warmUp.scheduleStep();
    // Idle connections and timers are unreferenced, so this fires once the end of stdin has canceled every call.
    await once(process, 'beforeExit');
    await reloadingRuntime.close();
    return 0;
  },
};
