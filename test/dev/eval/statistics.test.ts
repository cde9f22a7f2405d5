import { expect, test } from 'vitest';
import { meanAndMargin, shareInterval, signTest } from '../../../dev/eval/statistics.ts';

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
