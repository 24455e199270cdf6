// Separate from the reader, which is imported only for a page that this file recognizes.
import type { RawPage } from '../readers/reader.ts';

/** `/t/SLUG/ID/POST_NUMBER` under any prefix. A slug is never a number, and includes its final slash here. */
export const DISCOURSE_TOPIC_PATH =
  /^(?<prefix>.*?)\/t\/(?<slug>(?!\d+\/)[^/]+\/)?(?<topicId>\d+)(?:\/(?<postNumber>\d{1,9})|\/last|\/print)?\/?$/;
const GENERATOR_TAG = /<meta\s(?=[^<>]{0,300}name=["']?generator)[^<>]{0,300}content=["']?Discourse\b/i;
const MAX_HEAD_LENGTH = 100_000;

/** Discourse runs on any host, so only the response identifies it. */
export const isDiscourseTopic = ({ url, status, headers, body }: RawPage): boolean =>
  status === 200 &&
  DISCOURSE_TOPIC_PATH.test(url.pathname) &&
  ('x-discourse-route' in headers || GENERATOR_TAG.test(`${body.slice(0, MAX_HEAD_LENGTH)}`));
