import { existsSync, readFileSync } from 'node:fs';
import { loadConfig } from '../../config/load.ts';
import { resolveConfig } from '../../config/settings.ts';
import { closeRuntime, createRuntime } from '../../tools/create-runtime.ts';
import { checkFinalAnswer, wasIdReturned } from './check-turn.ts';

/** Runs `checkFinalAnswer` in a process other than the one that read the sources. */
export async function checkAgainstStore(answer: string, transcriptPath: unknown): Promise<string | undefined> {
  // Claude Code starts the server in the project's directory, and a hook in the agent's current one.
  const config = resolveConfig(loadConfig({ cwd: process.env.CLAUDE_PROJECT_DIR || undefined }));
  if (config.store === 'memory') return undefined;
  const runtime = createRuntime(config);
  let transcriptLines: string[] | undefined;
  const readTranscriptLines = (): string[] =>
    typeof transcriptPath === 'string' && existsSync(transcriptPath)
      ? readFileSync(transcriptPath, 'utf8').split('\n')
      : [];
  try {
    return await checkFinalAnswer(answer, runtime, async ({ ids, verdict }, call) => {
      if ((await Promise.all(ids.map((id) => runtime.sources.mayBePrivate(id, call)))).includes(true)) return true;
      if (verdict !== 'unknown_id') return false;
      transcriptLines ??= readTranscriptLines();
      return ids.every((id) => wasIdReturned(id, transcriptLines ?? []));
    });
  } finally {
    await closeRuntime(runtime);
  }
}
