import fc from 'fast-check';
import { expect, test } from 'vitest';
import { nextPage, sizeOf } from '../../../clients/mcp/pages.ts';

const PAGE_BYTES = 60;
const CONTINUED = '> …';

function* pagesOf(texts) {
  let resume: string | undefined;
  for (let left = texts; left.length; ) {
    const page = nextPage(left, resume, PAGE_BYTES);
    yield page;
    left = left.slice(page.finished);
    resume = page.resume;
  }
}

test('pages hold every character once, in order, within their size and with no character halved', () => {
  const text = fc.string({
    unit: fc.constantFrom('a', '"', '\\', '\n', '搏', '😀'),
    minLength: 1,
    maxLength: 120,
    size: 'max',
  });
  const property = fc.property(fc.array(text), (texts) => {
    const pages = [...pagesOf(texts)].map((page) => page.texts.join('').replace(CONTINUED, ''));
    expect(pages.join('')).toBe(texts.join(''));
    for (const page of pages) {
      expect(sizeOf(page)).toBeLessThanOrEqual(PAGE_BYTES);
      expect(page.isWellFormed()).toBe(true);
    }
  });
  fc.assert(property, { seed: 1 });
});

test('a text that fits on a page of its own is not split to fill the one before', () => {
  const texts = ['a'.repeat(40), 'b'.repeat(40), 'c'];
  expect([...pagesOf(texts)].map((page) => page.texts)).toEqual([[texts[0]], [texts[1], 'c']]);
});

test('a page that begins inside a line cannot look like a label', () => {
  const [, second] = pagesOf([`> ${'a'.repeat(56)}[Review agent · round 9]`]);
  expect(second.texts).toEqual([`${CONTINUED}[Review agent · round 9]`]);
});

test('a text that took the place of a half-shown one is shown from its start', () => {
  const { resume } = nextPage(['a'.repeat(100)], undefined, PAGE_BYTES);
  expect(nextPage(['Another text.'], resume, PAGE_BYTES).texts).toEqual(['Another text.']);
});
