needs: node
files:
  package.json: '{"name": "lib", "version": "1.0.0", "scripts": {"test": "node --test"}}'
  src/lib.js: "'use strict';\n@source"
  test/old.test.js: "const { test } = require('node:test'), { deepStrictEqual: same, throws } = require('node:assert'), lib = require('../src/lib');\n@old"
  test/new.test.js: "const { test } = require('node:test'), { deepStrictEqual: same, throws } = require('node:assert'), lib = require('../src/lib');\n@new"
test: "test('@name', async () => { @body; });\n"
fixes:
  - shows: crash ^title\(""\)
    base: exports.title = (text) => text.charAt(0).toUpperCase() + text.slice(1);
    wrong: exports.title = (text) => text[0].toUpperCase() + text.slice(1).toLowerCase();
    right: exports.title = (text) => text.charAt(0).toUpperCase() + text.slice(1).toLowerCase();
    old: same(lib.title('dune'), 'Dune')
    new: same(lib.title('dUNE'), 'Dune')
  - shows: mutates ^best\(\[
    base: exports.best = function (scores, n) { return [...scores].sort().reverse().slice(0, n); };
    wrong: exports.best = function (scores, n) { return scores.sort((a, b) => b - a).slice(0, n); };
    right: exports.best = function (scores, n) { return [...scores].sort((a, b) => b - a).slice(0, n); };
    old: same(lib.best([1, 3, 2], 2), [3, 2])
    new: same(lib.best([9, 10], 1), [10])
  - shows: 'value ^page\(.*limit: 0'
    base: exports.page = (items, { limit } = {}) => items.slice(0, limit + 0);
    wrong: exports.page = (items, { limit } = {}) => items.slice(0, limit || items.length);
    right: exports.page = (items, { limit } = {}) => items.slice(0, limit ?? items.length);
    old: "same(lib.page([1, 2, 3], { limit: 2 }), [1, 2])"
    new: same(lib.page([1, 2, 3], {}), [1, 2, 3])
  - shows: same-crash ^extension\(
    base: exports.extension = (file) => file.split('.')[1].toLowerCase();
    wrong: "exports.extension = (file) => (file === 'Makefile' ? '' : file.split('.')[1].toLowerCase());"
    right: exports.extension = (file) => (file.split('.')[1] ?? '').toLowerCase();
    old: same(lib.extension('a.TXT'), 'txt')
    new: same(lib.extension('Makefile'), '')
  - shows: crash ^total\(\[\]\)
    base: |
      function total(prices) { return prices.reduce((sum, price) => sum + price, 0); }
      exports.total = total;
    wrong: |
      function total(prices) { return Math.round(100 * prices.reduce((sum, price) => sum + price)) / 100; }
      exports.total = total;
    right: |
      function total(prices) { return Math.round(100 * prices.reduce((sum, price) => sum + price, 0)) / 100; }
      exports.total = total;
    old: same(lib.total([1, 2]), 3)
    new: same(lib.total([0.1, 0.2]), 0.3)
  - shows: crash ^greet\(null\)
    base: |
      exports.greet = async function (name) { return name == null ? 'Hi' : `Hi ${name}`; };
    wrong: |
      exports.greet = async function (name) { return `Hi ${name.trim()}`; };
    right: |
      exports.greet = async function (name) { return name == null ? 'Hi' : `Hi ${name.trim()}`; };
    old: same(await lib.greet('Bo'), 'Hi Bo')
    new: same(await lib.greet(' Bo'), 'Hi Bo')
  - shows: 'crash ^Ruler \{mark: "-"\}\.draw\((0|-\d)\)'
    base: |
      exports.Ruler = class Ruler {
        constructor(mark) { this.mark = mark; }
        draw(width) { return width > 0 ? this.mark.repeat(width) + '|' : ''; }
      };
    wrong: |
      exports.Ruler = class Ruler {
        constructor(mark) { this.mark = mark; }
        draw(width) { return this.mark.repeat(width - 1) + '|'; }
      };
    right: |
      exports.Ruler = class Ruler {
        constructor(mark) { this.mark = mark; }
        draw(width) { return width > 0 ? this.mark.repeat(width - 1) + '|' : ''; }
      };
    old: same(new lib.Ruler('-').draw(3).at(-1), '|')
    new: same(new lib.Ruler('-').draw(3), '--|')
  - shows: removed ^toCents$
    base: |
      exports.toCents = (amount) => amount * 100;
      exports.price = (amount) => `${exports.toCents(amount)}c`;
    wrong: |
      exports.price = (amount) => `${Math.round(amount * 100)}c`;
    right: |
      exports.toCents = (amount) => Math.round(amount * 100);
      exports.price = (amount) => `${exports.toCents(amount)}c`;
    old: same(lib.price(2), '200c')
    new: same(lib.price(1.1), '110c')
  - shows: crash ^digits\(-
    base: |
      exports.digits = (n) => String(n).length;
    wrong: |
      exports.digits = (n) => {
        if (!Number.isInteger(n)) throw new RangeError(`${n} is not whole`);
        let count = 1;
        while (Math.floor(n / 10) !== 0) { n = Math.floor(n / 10); count++; }
        return count;
      };
    right: |
      exports.digits = (n) => {
        if (!Number.isInteger(n)) throw new RangeError(`${n} is not whole`);
        return String(n).length;
      };
    old: same(lib.digits(120), 3)
    new: throws(() => lib.digits(1.5), RangeError)
  - shows: crash ^new Tag\(""\)
    base: |
      exports.Tag = class Tag extends Object {
        constructor(name) { super(); this.name = name; }
      };
    wrong: |
      exports.Tag = class Tag extends Object {
        constructor(name) { super(); this.name = name.match(/\w+/)[0]; }
      };
    right: |
      exports.Tag = class Tag extends Object {
        constructor(name) { super(); this.name = name.replace('#', ''); }
      };
    old: same(new lib.Tag('a').name, 'a')
    new: same(new lib.Tag('#a').name, 'a')
  - shows: crash \.label\(""\)
    base: |
      class Plain { label(text) { return text; } }
      exports.Loud = class Loud extends Plain {
        label(text) { return super.label(text).toUpperCase(); }
      };
    wrong: |
      class Plain { label(text) { return text; } }
      exports.Loud = class Loud extends Plain {
        label(text) { return super.label(text)[0].toUpperCase() + text.slice(1); }
      };
    right: |
      class Plain { label(text) { return text; } }
      exports.Loud = class Loud extends Plain {
        label(text) { return super.label(text).charAt(0).toUpperCase() + text.slice(1); }
      };
    old: same(new lib.Loud().label('a'), 'A')
    new: same(new lib.Loud().label('ab'), 'Ab')
