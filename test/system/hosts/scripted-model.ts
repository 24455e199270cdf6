import { startServer } from '../../support/server.ts';

const getContentText = (content) =>
  typeof content === 'string' ? content : content.map((block) => block.text ?? '').join('\n');

/** Anthropic's Messages API, used by Claude Code. */
const messagesApi = {
  results: (request) =>
    request.messages
      .flatMap(({ content }) => (Array.isArray(content) ? content : []))
      .filter(({ type }) => type === 'tool_result')
      .map((block) => ({ text: getContentText(block.content), isError: block.is_error === true })),
  events(calls, id, answer) {
    const usage = { input_tokens: 1, output_tokens: 1 };
    const uses = calls.map(([name, input], index) => [
      { type: 'tool_use', id: `${id}_${index}`, name, input: {} },
      { type: 'input_json_delta', partial_json: JSON.stringify(input) },
    ]);
    const closing = [
      { type: 'text', text: '' },
      { type: 'text_delta', text: answer },
    ];
    const message = { id: `msg_${id}`, type: 'message', role: 'assistant', model: 'scripted', content: [], usage };
    return [
      { type: 'message_start', message },
      ...(uses.length > 0 ? uses : [closing]).flatMap(([block, delta], index) => [
        { type: 'content_block_start', index, content_block: block },
        { type: 'content_block_delta', index, delta },
        { type: 'content_block_stop', index },
      ]),
      { type: 'message_delta', delta: { stop_reason: uses.length > 0 ? 'tool_use' : 'end_turn' }, usage },
      { type: 'message_stop' },
    ].map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}`);
  },
};

/** OpenAI's Chat Completions API, used by pi. */
const chatCompletionsApi = {
  results: (request) =>
    request.messages.filter(({ role }) => role === 'tool').map(({ content }) => ({ text: getContentText(content) })),
  events([call], id, answer) {
    const calls = call && [
      { index: 0, id, type: 'function', function: { name: call[0], arguments: JSON.stringify(call[1]) } },
    ];
    const choices = [
      { delta: { role: 'assistant', ...(call ? { tool_calls: calls } : { content: answer }) } },
      { delta: {}, finish_reason: call ? 'tool_calls' : 'stop' },
    ];
    return [...choices.map((choice) => JSON.stringify({ id, choices: [{ index: 0, ...choice }] })), '[DONE]'].map(
      (data) => `data: ${data}`,
    );
  },
};

/**
 * Starts a mock model that makes the tool calls in `steps`: one per turn, or `callsPerTurn` for Claude Code. A step is
 * `[name, arguments]`, or a function that builds one from the previous results. The returned `results` are the tool
 * results that the model received, and `turns` are the host's requests. `buildAnswer` gives the final text.
 */
export async function startScriptedModel(steps, callsPerTurn = 1, buildAnswer = () => 'Done.') {
  const model = { results: [], turns: [] };
  const { url } = await startServer((request, response, body) => {
    const api = request.url.includes('/chat/completions') ? chatCompletionsApi : messagesApi;
    const modelRequest = JSON.parse(body || '{}');
    if (!modelRequest.stream) return response.writeHead(404).end();
    // Hosts also send requests without tools, such as for a session title.
    const isTurn = modelRequest.tools?.length > 0;
    if (isTurn) {
      model.turns.push(modelRequest);
      model.results = api.results(modelRequest);
    }
    const nextSteps = isTurn ? steps.slice(model.results.length).slice(0, callsPerTurn) : [];
    const calls = nextSteps.map((step) => (typeof step === 'function' ? step(model.results) : step));
    const events = api.events(
      calls,
      `call_${model.turns.length}`,
      isTurn && calls.length === 0 ? buildAnswer(model.results) : 'Done.',
    );
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(`${events.join('\n\n')}\n\n`);
  });
  return Object.assign(model, { url });
}
