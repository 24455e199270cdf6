import { type Fields, type FieldValues, parseFields, toSnakeCase } from '../config/fields.ts';
import { CallContext, type CallOptions, type TraceEvent } from '../core/call-context.ts';
import { type Status, UsageError } from '../core/result.ts';
import type { ImageContent } from '../extract/types.ts';
import type { HostLimit } from '../fetch/view.ts';
import type { Runtime } from '../runtime.ts';
import { stripControlCharacters } from '../text/strip-controls.ts';
import { formatToolArgument, getModelVisibleFields, type TextMemoizer, type Tool } from './tool.ts';

export interface RunToolOptions extends CallOptions {
  /** The largest tool output that the agent host accepts. */
  hostLimit?: HostLimit;
  /** Receives every trace event, regardless of the `trace` setting. */
  onTrace?: (event: TraceEvent) => void;
}

/** Runs a tool with validated input under the call's timeout. Every interface calls tools through this function. */
export async function runTool<F extends Fields, R extends { status: Status }>(
  tool: Tool<F, R>,
  input: FieldValues<F>,
  runtime: Runtime,
  { hostLimit, onTrace, ...callOptions }: RunToolOptions = {},
): Promise<R> {
  const { config } = runtime;
  const { timeout: timeoutMs = config.timeout } = input as { timeout?: number };
  const writeTrace = config.trace ? (await import('./trace.ts')).createTraceWriter(config.trace, tool.name) : undefined;
  const emitTrace = (event: TraceEvent): void => {
    writeTrace?.(event);
    onTrace?.(event);
  };
  return CallContext.run(timeoutMs, { ...callOptions, trace: emitTrace }, (call) =>
    tool.run(input, runtime, call, hostLimit),
  );
}

const MEMOIZED_TEXT_TTL_MS = 3600 * 1000;

function createTextMemoizer({ viewCache, tenantId }: Runtime): TextMemoizer {
  return (key, input, computeText) => {
    const cacheKey = `text ${tenantId} ${key}`;
    const cached = viewCache.get<{ input: string; text: string }>(cacheKey);
    if (cached?.input === input) return cached.text;
    const text = computeText();
    // The texts are copied, because a slice would retain its whole document.
    const entry = structuredClone({ input, text });
    viewCache.set(cacheKey, entry, cacheKey.length + input.length + text.length, MEMOIZED_TEXT_TTL_MS);
    return text;
  };
}

export interface ToolResponse {
  /** The model receives only `text` and `image`. */
  text: string;
  /** In the form that both MCP and pi take. */
  image?: { type: 'image'; data: string; mimeType: string };
  isError: boolean;
  /** Absent if the arguments or the settings were invalid. */
  result?: { status: Status };
}

/**
 * Runs a tool with a model's arguments. Invalid arguments or settings produce an error response, not an exception.
 * @param getRuntime May throw a `UsageError` for an invalid or untrusted settings file.
 */
export async function handleToolCall(
  tool: Tool,
  args: unknown,
  getRuntime: () => Runtime,
  options: RunToolOptions,
): Promise<ToolResponse> {
  try {
    const modelInput = parseFields(getModelVisibleFields(tool), (args ?? {}) as Record<string, unknown>, toSnakeCase);
    // The second pass applies the defaults of the hidden fields.
    const input = parseFields(tool.fields, modelInput);
    const runtime = getRuntime();
    const result = await runTool(tool, input, runtime, options);
    const text = stripControlCharacters(tool.formatResult(result, formatToolArgument, createTextMemoizer(runtime)));
    const response = { text, isError: result.status === 'could_not_look', result };
    const { image } = result as { image?: ImageContent };
    if (!image?.data) return response;
    const { data, ...imageMetadata } = image;
    const resultWithoutData = { ...result, image: imageMetadata };
    return { ...response, result: resultWithoutData, image: { type: 'image', data, mimeType: image.mediaType } };
  } catch (error) {
    if (error instanceof UsageError) return { text: stripControlCharacters(error.message), isError: true };
    throw error;
  }
}
