import type { Runtime } from '../../runtime.ts';
import { hasPossibleCitation } from '../end-of-turn/citation-pattern.ts';
import type { PiApi, PiMessage } from './api.ts';

const MESSAGE_TYPE = 'lookglass-verify';

const getMessageText = ({ content = '' }: PiMessage): string =>
  typeof content === 'string' ? content : content.flatMap(({ text }) => text ?? []).join('\n');

/** Continues a turn once if its answer has a definite citation error. pi before 0.87 never sends the event. */
export function registerEndOfTurnCheck(pi: PiApi, getRuntime: (cwd: string) => Promise<Runtime>): void {
  async function findErrors(messages: PiMessage[], cwd: string): Promise<string | undefined> {
    const lastMessage = messages.at(-1);
    const lastPrompt = messages.findLast(({ role, customType }) => role === 'user' || customType === MESSAGE_TYPE);
    if (lastMessage?.role !== 'assistant' || lastPrompt?.customType === MESSAGE_TYPE) return undefined;
    const answer = getMessageText(lastMessage);
    if (!hasPossibleCitation(answer)) return undefined;
    const { checkFinalAnswer, wasIdReturned } = await import('../end-of-turn/check-turn.ts');
    const toolResults = messages.filter(({ role }) => role === 'toolResult').map(getMessageText);
    return checkFinalAnswer(
      answer,
      await getRuntime(cwd),
      ({ ids, verdict }) => verdict === 'unknown_id' && ids.every((id) => wasIdReturned(id, toolResults)),
    );
  }

  pi.on('agent_before_settle', async ({ outcome, context, entries }, { cwd }) => {
    if (outcome !== 'completed') return undefined;
    // A failure of the check must not affect the turn.
    const content = await findErrors(context.contextMessages, cwd).catch(() => undefined);
    if (!content) return undefined;
    return {
      entries: [...entries, { type: 'custom_message', customType: MESSAGE_TYPE, content, display: true }],
      continue: true,
    };
  });
}
