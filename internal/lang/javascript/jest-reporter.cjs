// Takes proofmill's own flags out of process.argv, where a test that runs in Jest's process would find them.
// Jest loads a reporter after it has read its flags, and before any test. This one also notes which tests are running.
// It is CommonJS, since Jest before 27 loads a reporter with require.
const { appendFileSync } = require('fs');

/**
 * @typedef {{path: string}} File
 * @typedef {{ancestorTitles: string[], title: string}} Case
 */

/** @param {string} line */
const mark = (line) => appendFileSync(`${__dirname}/running`, `${line.replace(/\s+/g, ' ')}\n`);

/** @type {(file: File, test: Case) => string} */
const nameOf = (file, test) => `${file.path}::${[...test.ancestorTitles, test.title].join(' > ')}`;

module.exports = class Reporter {
  constructor() {
    const ours = process.argv.indexOf('--ci');
    if (ours >= 0) process.argv.length = ours;
  }

  /** @param {File} file */
  onTestFileStart(file) {
    mark(`+${file.path}`);
  }

  /** @param {File} file */
  onTestFileResult(file) {
    mark(`-${file.path}`);
  }

  /** @type {(file: File, test: Case) => void} */
  onTestCaseStart(file, test) {
    mark(`+${nameOf(file, test)}`);
  }

  /** @type {(file: File, test: Case) => void} */
  onTestCaseResult(file, test) {
    mark(`-${nameOf(file, test)}`);
  }
};
