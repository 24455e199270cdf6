import { hash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { brotliDecompressSync, gunzipSync } from 'node:zlib';
import { extract } from '../../src/extract/extract.ts';
import { formatPlainLine } from '../../src/text/links.ts';
import { getBlockBody, parseBlocks } from '../../src/text/markdown-blocks.ts';
import { findIdentifiers } from '../../src/text/terms.ts';
import { getDataPath } from '../data-directory.ts';

export interface Question {
  source: string;
  text: string;
  question: string;
  answer: RegExp;
  /** Equal for the questions about one page or site, which must be in the same cross-validation fold. */
  group: number;
}

type CorpusPage = { id: string; html: string; url: string; type: string; text?: string | null };
type PublishedQuestion = { source: string; text: string; question: string; answers: string[] };
type DocsQuestion = { page: string; question: string; answer: string };

const parseJsonLines = <Row>(bytes: Buffer): Row[] =>
  `${bytes}`
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));

export function* readCorpusPages(): Generator<CorpusPage> {
  const directory = getDataPath('corpora/pages/wcxb');
  for (const fileName of readdirSync(directory).sort())
    if (fileName.endsWith('.jsonl.br'))
      yield* parseJsonLines<CorpusPage>(brotliDecompressSync(readFileSync(join(directory, fileName))));
}

const hashText = (text: string): number => hash('sha256', text, 'buffer').readUInt16BE();
/** The rule of the published corpus: a verbatim match, apart from whitespace. */
const buildVerbatimPattern = (answers: string[]): RegExp =>
  new RegExp(answers.map((answer) => answer.trim().split(/\s+/).map(RegExp.escape).join('\\s+')).join('|'), 'g');
/** Matches the same words with any markup between them, because the markup depends on the extractor. */
const buildWordPattern = (answer: string): RegExp =>
  new RegExp((answer.match(/[\p{L}\p{N}]+/gu) ?? []).join(String.raw`(?:\]\([^\s)]*\)|[^\p{L}\p{N}…]){0,40}`), 'gu');

/** The query is an identifier that a heading or term defines. The answer is the start of its description. */
function generateDefinitionQuestions(text: string): Pick<Question, 'question' | 'answer'>[] {
  const blocks = parseBlocks(text);
  const definitions = blocks.flatMap((block, index) => {
    const [firstLine = '', ...otherLines] = getBlockBody(text, block).split('\n');
    const isTerm = block.kind === 'paragraph' && /^(`|\*\*).*(`|\*\*)$/.test(firstLine);
    const [identifier] = findIdentifiers(formatPlainLine(firstLine, 100));
    if (!(block.kind === 'heading' || isTerm) || identifier?.start !== 0) return [];
    const next = blocks[index + 1];
    const description = otherLines.join('\n') || (next?.kind === 'paragraph' ? text.slice(next.start, next.end) : '');
    const answer = description.trim().slice(0, 40);
    const isUnique = answer.length === 40 && text.split(answer).length === 2;
    return isUnique ? { question: identifier.name, answer: buildVerbatimPattern([answer]) } : [];
  });
  return definitions
    .filter(({ question }) => definitions.filter((other) => other.question === question).length === 1)
    .sort((a, b) => hashText(a.question) - hashText(b.question))
    .slice(0, 4);
}

/** Yields questions about the documentation pages of the page corpus, as converted by `extract`. */
function* loadDocsQuestions(): Generator<Question> {
  const labelled = parseJsonLines<DocsQuestion>(readFileSync(join(import.meta.dirname, 'docs-questions.jsonl')));
  for (const { id, html, url, type } of readCorpusPages()) {
    if (type !== 'documentation') continue;
    const text = extract(html, { url }).markdown;
    const group = hashText(URL.parse(url)?.host ?? id);
    for (const { page, question, answer } of labelled)
      if (page === id) yield { source: 'docs', text, group, question, answer: buildWordPattern(answer) };
    if (text.length < 8000) continue;
    for (const definition of generateDefinitionQuestions(text)) yield { source: 'names', text, group, ...definition };
  }
}

export function loadQuestions(): Question[] {
  const rows = parseJsonLines<PublishedQuestion>(
    gunzipSync(readFileSync(getDataPath('corpora/passages/dev.jsonl.gz'))),
  );
  const published = rows.map(({ source, text, question, answers }) => ({
    source: source.replace(/-.*/, ''),
    text,
    group: hashText(text),
    question,
    answer: buildVerbatimPattern(answers),
  }));
  return [...published, ...loadDocsQuestions()];
}
