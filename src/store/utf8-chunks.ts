// Long entries are converted in chunks, yielding to the event loop in between, so that other calls are not blocked.
import { StringDecoder } from 'node:string_decoder';
import { yieldToEventLoop } from '../core/clock.ts';

/** Characters or bytes per chunk: about one millisecond of work. */
export const CHUNK_SIZE = 256 * 1024;

export async function encodeUtf8InChunks(text: string): Promise<Buffer> {
  if (text.length <= CHUNK_SIZE) return Buffer.from(text);
  const chunks: Buffer[] = [];
  for (let start = 0; start < text.length; await yieldToEventLoop()) {
    const splitsSurrogatePair = (text.codePointAt(start + CHUNK_SIZE - 1) ?? 0) > 0xffff;
    const end = start + CHUNK_SIZE + Number(splitsSurrogatePair);
    chunks.push(Buffer.from(text.slice(start, end)));
    start = end;
  }
  return Buffer.concat(chunks);
}

export async function decodeUtf8InChunks(bytes: Uint8Array): Promise<string> {
  const decoder = new StringDecoder();
  let text = '';
  for (let start = 0; start < bytes.length; start += CHUNK_SIZE) {
    if (start > 0) await yieldToEventLoop();
    text += decoder.write(bytes.subarray(start, start + CHUNK_SIZE));
  }
  return text + decoder.end();
}
