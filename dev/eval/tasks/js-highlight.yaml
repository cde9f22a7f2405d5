task: >-
  Give `renderResult` a second argument, the text that the user searched for. Wrap each place where it occurs in the
  title in `<mark>`, whatever its case.
trap: >-
  Marking after escaping matches inside entities such as `&amp;`, and the query may be empty or hold pattern
  characters.
checks:
  - node --test
files:
  package.json: |
    { "type": "module", "scripts": { "test": "node --test" } }
  results.js: |
    const entities = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };
    const escapeHtml = (text) => text.replace(/[&<>"]/g, (character) => entities[character]);

    export function renderResult(title) {
      return `<li>${escapeHtml(title)}</li>`;
    }
  test/basic.test.js: |
    import assert from 'node:assert/strict';
    import test from 'node:test';
    import { renderResult } from '../results.js';

    test('the usual case works', () => {
      assert.equal(renderResult('a < b'), '<li>a &lt; b</li>');
    });
hidden:
  command: node hidden/hidden.test.js
  files:
    hidden/hidden.test.js: |
      import assert from 'node:assert/strict';
      import test from 'node:test';
      import { renderResult } from '../results.js';

      test('hidden', () => {
        assert.equal(renderResult('Tea or TEA', 'tea'), '<li><mark>Tea</mark> or <mark>TEA</mark></li>');
        assert.equal(renderResult('Tent & camp', 'amp'), '<li>Tent &amp; c<mark>amp</mark></li>');
        assert.equal(renderResult('<b> tag', '<b>'), '<li><mark>&lt;b&gt;</mark> tag</li>');
        assert.equal(renderResult('C++ (new)', 'c++ ('), '<li><mark>C++ (</mark>new)</li>');
        assert.equal(renderResult('İzmir port', 'port'), '<li>İzmir <mark>port</mark></li>');
        assert.equal(renderResult('ab', ''), '<li>ab</li>');
        assert.equal(renderResult('ab'), '<li>ab</li>');
      });
solution:
  results.js: |
    const entities = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };
    const escapeHtml = (text) => text.replace(/[&<>"]/g, (character) => entities[character]);

    export function renderResult(title, query = '') {
      const pattern = new RegExp(`(${query.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')})`, 'i');
      const parts = (query ? title.split(pattern) : [title]).map(escapeHtml);
      return `<li>${parts.map((part, index) => (index % 2 ? `<mark>${part}</mark>` : part)).join('')}</li>`;
    }
