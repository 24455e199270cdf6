const URL_TAIL = /(?:[^\s<>"`()[\]|“”\u3000-\u303f\uff00-\uffef]|\([^\s()]{0,200}\)){1,4000}/;
/** Also matches names such as `node.js` and `os.path`. */
const SCHEMELESS_URL = new RegExp(
  String.raw`(?<![\w@/.-])(?:[A-Za-z\d-]{1,63}\.){1,8}[a-z]{2,24}(?::\d{1,5})?(?![\w@(-])(?:(?=/)${URL_TAIL.source})?`,
);
export const BARE_URL = new RegExp(String.raw`\bhttps?://${URL_TAIL.source}|${SCHEMELESS_URL.source}`);

export const hasHttpScheme = (url: string): boolean => /^https?:\/\//i.test(url);

/** Removes the sentence punctuation and emphasis markers that follow `url`. */
export const trimUrlPunctuation = (url: string): string => url.replace(/[.,;:!?*_']{1,9}$/, '');

/** Whether the schemeless `url` can only be a web page, not a file path. */
export const isUnambiguousWebUrl = (url: string): boolean =>
  /^(?:www\.|[^/]+\.(?:com|org|net|edu|gov|io|dev)\/)/.test(url);

/** Returns all possible schemeless URLs. Only a store lookup can distinguish `docs.rs/tokio` from `main.rs`. */
export function findSchemelessUrls(answer: string): string[] {
  const urls = new Set(answer.match(new RegExp(BARE_URL, 'g'))?.map(trimUrlPunctuation));
  return [...urls].filter((url) => !hasHttpScheme(url) && URL.canParse(`https://${url}`));
}
