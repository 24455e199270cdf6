/** Replaces each carriage return that has no line feed after it. `includes` is much faster than the pattern. */
export const replaceBareCarriageReturns = (text: string): string =>
  text.includes('\r') ? text.replace(/\r(?!\n)/g, '\n') : text;

/** Control characters can inject terminal escape sequences, and carry no information for a model. */
export function stripControlCharacters(text: string): string {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: the pattern exists to match them
  return replaceBareCarriageReturns(text).replace(/[\0-\x08\x0b-\x1f\x7f-\x9f]/g, '');
}
