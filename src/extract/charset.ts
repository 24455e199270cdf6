import { isUtf8 } from 'node:buffer';
import { legacyHookDecode, normalizeEncoding } from '@exodus/bytes/encoding.js';
import sniffEncoding from 'html-encoding-sniffer';
import { loadCharsetDetector } from '../core/lazy-libraries.cjs';

/** How far to search for `<meta charset>`. Browsers honor one beyond the 1,024-byte prescan by parsing the page again. */
const META_SEARCH_BYTES = 32_768;

/** A label that `sniffEncoding` returns unchanged if the document declares no encoding. */
const UNDECLARED = 'undeclared';
/** The detector ranks at random below this lead, as for one `£` in English text. */
const MIN_CONFIDENCE_LEAD = 0.06;
const DETECTION_SAMPLE_BYTES = 65_536;
/** The detector's names that are not WHATWG labels. */
const LABELS_BY_DETECTED_NAME: Record<string, string> = { CP874: 'windows-874', CP932: 'shift_jis', CP949: 'euc-kr' };

/** The autodetection step of the HTML standard, whose default is windows-1252. */
function detectEncoding(bytes: Uint8Array): string {
  if (isUtf8(bytes)) return 'utf-8';
  // A script or a style sheet can fill the sample with ASCII.
  const sampleStart = Math.max(0, bytes.findIndex((byte) => byte > 0x7f) - 64);
  const sample = bytes.subarray(sampleStart, sampleStart + DETECTION_SAMPLE_BYTES);
  // The detector excludes UTF-8 after one invalid byte, such as that of a truncated excerpt.
  const utf8Text = new TextDecoder().decode(sample);
  const countMatches = (pattern: RegExp): number => utf8Text.match(pattern)?.length ?? 0;
  if (countMatches(/[\x80-\ufffc]/g) >= 2 * countMatches(/\ufffd/g)) return 'utf-8';

  const { detectAll, EncodingEra } = loadCharsetDetector();
  const options = { encodingEra: EncodingEra.MODERN_WEB, preferSuperset: true, ignoreThreshold: true };
  const candidates = detectAll(sample, options).flatMap(({ encoding, confidence }) => {
    const name = encoding && normalizeEncoding(LABELS_BY_DETECTED_NAME[encoding] ?? encoding);
    return name ? [{ name, score: confidence + (name === 'windows-1252' ? MIN_CONFIDENCE_LEAD : 0) }] : [];
  });
  return candidates.sort((left, right) => right.score - left.score)[0]?.name ?? 'windows-1252';
}

/** Decodes by the WHATWG encoding rules. */
export function decodeText(bytes: Uint8Array, contentType = ''): string {
  const head = Buffer.from(bytes.buffer, bytes.byteOffset, Math.min(bytes.length, META_SEARCH_BYTES)).toString(
    'latin1',
  );
  const isMarkup = /html/i.test(contentType) || /^\s*</.test(head);
  const metaOffset = isMarkup ? head.search(/<meta\s[^<>]{0,200}charset\s*=/i) : -1;
  const xmlEncoding = /^<\?xml[^>]{0,60}encoding=["'](?!utf-16)([\w-]+)/i.exec(head)?.[1];
  const transportLayerEncodingLabel = contentType.match(/charset\s*=\s*["']?([^\s;"']+)/i)?.[1] ?? xmlEncoding;
  const options = { xml: !isMarkup, transportLayerEncodingLabel, defaultEncoding: UNDECLARED };
  const encoding = sniffEncoding(bytes.subarray(metaOffset < 900 ? 0 : metaOffset), options);
  // `legacyHookDecode` lets a byte order mark override the sniffed encoding.
  return legacyHookDecode(bytes, encoding === UNDECLARED ? detectEncoding(bytes) : encoding);
}
