/** A source id, or a URL with or without its scheme. Most turns have neither, and then no other code is loaded. */
const POSSIBLE_CITATION = /\bs\d[\da-z]{6}\b|https?:\/\/|\w\.[a-z]{2,}\//i;

export const hasPossibleCitation = (answer: string): boolean => POSSIBLE_CITATION.test(answer);
