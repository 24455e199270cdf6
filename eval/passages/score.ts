// Prints the recall and latency of focus() with the shipped weights.
//   node eval/passages/score.ts
import { focus } from '../../src/passages/select-passages.ts';
import { loadQuestions } from './data.ts';
import { computeRecall } from './recall.ts';

const questions = loadQuestions();
const recall = computeRecall(questions, ({ text, question }) => focus(text, question, { maxChars: 2000 }));
const durationsMs = questions
  .map(({ text, question }) => {
    const startMs = performance.now();
    focus(text, question, { maxChars: 2000 });
    return performance.now() - startMs;
  })
  .sort((a, b) => a - b);
const getQuantile = (quantile: number): number =>
  Number(durationsMs[Math.floor(quantile * (durationsMs.length - 1))]?.toFixed(1));
const ms = { median: getQuantile(0.5), p90: getQuantile(0.9), max: getQuantile(1) };
console.log(JSON.stringify({ questions: questions.length, recall, ms }));
