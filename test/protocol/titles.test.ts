import { expect, test } from 'vitest';
import { titleOf } from '../../protocol/text/titles.ts';

test.each([
  ['Fix the parser\n\nIt is slow.', 'Fix the parser'],
  ['## Background\n\nCustomers see the wrong time.', 'Customers see the wrong time.'],
  ['# Accept ISO weeks too\n\n## Background\nText.', 'Accept ISO weeks too'],
  ['<!-- Fill this in -->\n**Describe the bug**\nIt **crashes** on `a_b`.', 'It crashes on `a_b`.'],
  ['Hintergrund\n===\r\n\r\n- [ ] Preise runden', 'Preise runden'],
  ['Context:\n```\ntrace\n```\nLogin fails.', 'Login fails.'],
  ['---\ntitle: Round prices\nid: 4\n---\nText.', 'Round prices'],
  ['Fix what the review found:\nF1 | high', 'Fix what the review found: F1 | high'],
  ['# Refactor', 'Refactor'],
  ['\u001b[31mRed\u202e', '[31mRed'],
  ['x'.repeat(500), `${'x'.repeat(100)}…`],
])('%j has the title %j', (task, title) => {
  expect(titleOf({ mode: 'implement', task })).toBe(title);
});

test.each([
  [undefined, 'the uncommitted changes'],
  [{ base: 'main' }, 'main...HEAD'],
  [{ commit: 'a'.repeat(40) }, `commit ${'a'.repeat(12)}`],
  [{ staged: true }, 'the staged changes'],
  [{ paths: ['src', 'lib'] }, 'src, lib'],
  [{ patch: '--- /dev/null\n+++ b/x.js\t2020\n--- a/y.js\n+++ b/y.js\n' }, 'a patch to x.js, y.js'],
  [{ text: '# Plan\n\nMove to queues.' }, '"Move to queues."'],
])("a review's title names the target %j", (target, name) => {
  expect(titleOf({ mode: 'review', task: '', target })).toBe(`Review of ${name}`);
  expect(titleOf({ mode: 'review', task: 'Is it safe?', target })).toBe(`Review of ${name}: Is it safe?`);
});
