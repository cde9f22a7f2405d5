import { expect, test } from 'vitest';
import { countFound } from '../../../dev/eval/score.ts';
import { meanAndMargin, shareInterval, signTest } from '../../../dev/eval/statistics.ts';

const defect = (from, to) => ({ what: 'Wrong.', places: [{ path: 'a.js', from, to }] });
const at = (line, path = 'a.js') => ({ location: { path, line } });

test('a finding counts only on the lines of a defect, and each finding and defect counts once', () => {
  expect(countFound([defect(3, 5)], [at(2), at(6), at(4, 'b.js'), { location: null }])).toBe(0);
  expect(countFound([defect(3, 5)], [at(3), at(5)])).toBe(1);
  expect(countFound([defect(3, 5), defect(4, 4)], [at(4)])).toBe(1);
  expect(countFound([defect(3, 5), defect(4, 4)], [at(4), at(5)])).toBe(2);
});

test('intervals and the sign test agree with SciPy', () => {
  const near = (...values) => values.map((value) => expect.closeTo(value, 3));
  expect(shareInterval(15, 20)).toEqual(near(0.5313, 0.8881));
  expect(shareInterval(0, 20)).toEqual(near(0, 0.1611));
  expect([signTest(6, 0), signTest(2, 8), signTest(0, 0), signTest(1050, 950)]).toEqual(
    near(0.03125, 0.1094, 1, 0.0268),
  );
  expect(meanAndMargin([1, 2, 3, 6])).toEqual(near(3, 2.117));
  expect(meanAndMargin([4])).toEqual([4, undefined]);
});
