import type * as Hook from '../hosts/claude/hook.ts';
import { loadBundle } from './load-bundle.ts';
import { describeUnsupportedRuntime } from './runtime-version.ts';

const runHook = async (): Promise<void> => loadBundle<typeof Hook>('claude-hook.cjs').runHook();

const unsupportedMessage = describeUnsupportedRuntime();
if (unsupportedMessage) {
  // Allowing the built-in tool would bypass the proxy silently, and denying it would disable the web: the user decides.
  const hookSpecificOutput = {
    hookEventName: 'PreToolUse',
    permissionDecision: 'ask',
    permissionDecisionReason: unsupportedMessage,
  };
  console.error(unsupportedMessage);
  console.log(JSON.stringify({ hookSpecificOutput }));
} else {
  runHook().catch((error: unknown) => {
    console.error(`lookglass: the PreToolUse hook failed: ${error}`);
    // Only exit code 2 blocks the tool call.
    process.exitCode = 2;
  });
}
