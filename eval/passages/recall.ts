import type { Question } from './data.ts';

const ENGLISH_SOURCES = ['covidqa', 'nq', 'qasper', 'awsdocs'];
const UNPUBLISHED_SOURCES = ['docs', 'names'];

export const isPublished = ({ source }: Question): boolean => !UNPUBLISHED_SOURCES.includes(source);

/** Returns the fraction of outputs that contain the answer, by source. `all` and `english` cover published sets only. */
export function computeRecall<Q extends Question>(
  questions: Q[],
  getOutput: (question: Q) => string,
): Record<string, number> {
  const results = new Map<string, boolean[]>();
  for (const question of questions) {
    const { source, answer } = question;
    const hasAnswer = getOutput(question).search(answer) >= 0;
    for (const row of [isPublished(question) && 'all', ENGLISH_SOURCES.includes(source) && 'english', source])
      if (row) results.getOrInsert(row, []).push(hasAnswer);
  }
  const computeMean = (values: boolean[]): number => Number((values.filter(Boolean).length / values.length).toFixed(3));
  return Object.fromEntries([...results].map(([row, values]) => [row, computeMean(values)]));
}
