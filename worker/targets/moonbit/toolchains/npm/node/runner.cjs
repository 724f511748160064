// Runs compiled JavaScript, each program in a new context.
'use strict';
const vm = require('node:vm');
const { serve } = require('./lines.cjs');

// Node 20 aborts while it makes the jump table of some `switch` statements.
require('node:v8').setFlagsFromString('--switch-table-min-cases=1000000');

const RESIDENT_LIMIT = 160 << 20;

function failure(outcome, error) {
  const ours = line => /^\s+at /.test(line) && !line.includes('main.js');
  const detail = String(error?.stack ?? error).split('\n').filter(line => !ours(line)).join('\n');
  return { outcome, message: String(error).split('\n')[0], detail };
}

/** A script cannot export, so a module's last statement is only parsed. */
function withoutExports(source) {
  const at = source.lastIndexOf('\nexport {');
  if (at < 0) return source;
  new vm.SourceTextModule(source, { identifier: 'main.js' });
  return source.slice(0, at);
}

let script;

/** With no artifact, it runs the last one again. */
function run({ artifact, chosen, timeout_ms, output_limit }) {
  try {
    // Strict, as a module is.
    const source = artifact === null ? null : withoutExports(Buffer.from(artifact, 'base64').toString());
    if (source !== null) script = new vm.Script(`'use strict';${source}`, { filename: 'main.js' });
  } catch (error) {
    return failure(error instanceof SyntaxError ? 'refused' : 'fault', error);
  }
  let printed = '';
  const log = text => {
    printed += `${text}\n`.slice(0, output_limit + 1 - printed.length);
    if (printed.length > output_limit) throw new Error('too much output');
  };
  const given = { console: { log }, moonfarm: { chosen: () => chosen }, TextDecoder, TextEncoder };
  const context = vm.createContext(given, { microtaskMode: 'afterEvaluate' });
  let reply = { outcome: 'finished' };
  try {
    script.runInContext(context, { timeout: timeout_ms, displayErrors: false });
  } catch (error) {
    reply = error?.code === 'ERR_SCRIPT_EXECUTION_TIMEOUT' ? { outcome: 'timed-out' } : failure('trapped', error);
    const lacking = /^ReferenceError: (\w+) is not defined/.exec(reply.message)?.[1];
    if (lacking && (lacking in globalThis || lacking === 'require')) {
      reply = { outcome: 'unsupported', message: `the program needs Node's \`${lacking}\`, which this runner lacks` };
    }
  }
  return { ...reply, stdout: Buffer.from(printed).toString('base64') };
}

serve(request => ({ ...run(request), spent: process.memoryUsage.rss() > RESIDENT_LIMIT }));
