// Takes proofmill's own flags out of process.argv, where a test that runs in Jest's process would find them.
// It is a reporter only because Jest loads those after it has read its flags, and before any test.
export default class Reporter {
  constructor() {
    const ours = process.argv.indexOf('--ci');
    if (ours >= 0) process.argv.length = ours;
  }
}
