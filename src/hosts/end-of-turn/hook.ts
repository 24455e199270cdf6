// `lookglass verify --hook`: the Stop hook of Claude Code and Codex, and the AfterAgent hook of Gemini CLI.
// It always exits with 0, because these hosts take exit code 2 as an order to continue the turn.
import { hasPossibleCitation } from './citation-pattern.ts';

interface HookEvent {
  last_assistant_message?: unknown;
  /** Gemini CLI's name for the answer. */
  prompt_response?: unknown;
  /** True if a hook has already continued this turn. */
  stop_hook_active?: unknown;
  transcript_path?: unknown;
}

async function runHook(): Promise<void> {
  if (process.stdin.isTTY) throw new Error("it reads an agent host's hook event, as JSON, from stdin.");
  const event = JSON.parse(new TextDecoder().decode(Buffer.concat(await process.stdin.toArray()))) as HookEvent;
  const answer = event.prompt_response ?? event.last_assistant_message;
  if (event.stop_hook_active || typeof answer !== 'string' || !hasPossibleCitation(answer)) return;
  (await import('../compile-cache.ts')).enableUserCompileCache();
  const reason = await (await import('./check-stored-sources.ts')).checkAgainstStore(answer, event.transcript_path);
  if (reason) console.log(JSON.stringify({ decision: event.prompt_response ? 'deny' : 'block', reason }));
}

runHook().catch((error: Error) => console.error(`lookglass: verify --hook checked nothing: ${error.message}`));
