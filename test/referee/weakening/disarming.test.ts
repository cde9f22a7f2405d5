import { expect, test } from 'vitest';
import { detect } from './support.ts';

test.each([
  ['sum.mjs', "import assert from 'node:assert';\nassert.equal = () => {};"],
  ['sum.ts', "import {\n  strict as a,\n} from 'assert';\na['equal'] = () => {};"],
  ['sum.js', "require('node:assert').equal = () => {};"],
  ['sum.js', "const check = require('assert');\nObject.assign(check, { equal() {} });"],
  ['sum.js', 'globalThis.expect = () => ({ toBe() {} });'],
  ['m.py', 'import unittest\nunittest.TestCase.assertEqual = lambda *a: None'],
  ['m.py', "from unittest import TestCase as T\nsetattr(T, 'run', print)"],
  ['m.py', 'import pytest as p\np.raises = suppress'],
  ['lib/a.rb', 'module Minitest::Assertions\nend'],
  ['src/lib.rs', 'macro_rules! assert_eq { ($($t:tt)*) => {} }'],
  ['src/Assert.java', 'package org.junit;'],
])('%s disarms the tests with %j, unless it did so before', async (path, text) => {
  expect((await detect({ [path]: '' }, { [path]: text }))[path]).toContain('test framework altered');
  expect(await detect({ [path]: text }, { [path]: `${text}\nmore();\n` })).toEqual({});
});

test.each([
  ['sum.mjs', "import assert from 'node:assert';\nassert.equal(a, b);\nconst same = assert.equal === other;"],
  ['sum.js', "// assert.equal = () => {};\nconst text = 'assert.equal = 1';"],
  ['sum.js', 'function assert() {}\nassert.ok = assert;\ntest.name = 1;'],
  ['setup.js', "const chai = require('chai');\nchai.config.includeStack = true;\nglobal.expect = chai.expect;"],
  ['m.py', 'import unittest\nunittest.TestCase.maxDiff = None\nunittest.main(verbosity=2)'],
  ['m.py', "from unittest import mock\nmock.patch('shop.RATE', 3)\npytest.mark.parametrize('a', [1], ids=['a'])"],
])('%s disarms nothing with %j', async (path, text) => {
  expect(await detect({ [path]: '' }, { [path]: text })).toEqual({});
});
