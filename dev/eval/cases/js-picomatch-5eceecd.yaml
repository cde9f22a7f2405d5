repo: https://github.com/micromatch/picomatch
commit: 5eceecd27543b8e056b9307d69e105ea03618a7d
defect:
  what: >-
    The safe rewrite of a repeated extglob keeps only its first star branch and drops the others, so a pattern such
    as +(*(a)|*(b)) silently stops matching what the other branches matched.
  fixedBy: 628930764fb2cd8f619d53947d5b1b39d347e837
  probe:
    test/probe.js: |
      'use strict';

      const assert = require('assert');
      const { isMatch } = require('..');

      it('probe', () => assert(isMatch('yy', '+(*(x)|*(y))')));
