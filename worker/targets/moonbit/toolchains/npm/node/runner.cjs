// Runs compiled JavaScript, each program in a new context.
'use strict';
const vm = require('node:vm');
const { serve } = require('./lines.cjs');

// Node 20 aborts while it makes the jump table of some `switch` statements.
require('node:v8').setFlagsFromString('--switch-table-min-cases=1000000');

const RESIDENT_LIMIT = 160 << 20;
const IS_FOR_USERS = process.argv[2] === 'users';
const IMPORT = /^import (.*) from (".*");?$/gm;
const BUILT_INS = vm.runInNewContext('Object.getOwnPropertyNames(globalThis)').filter(name => /^[A-Z]/.test(name));

function failure(outcome, error) {
  const ours = line => /^\s+at /.test(line) && !line.includes('main.js');
  const detail = String(error?.stack ?? error).split('\n').filter(line => !ours(line)).join('\n');
  return { outcome, message: String(error).split('\n')[0], detail };
}

/** A script can neither import nor export, so a module is only parsed as one. What it imports is missing when used. */
function asScript(source) {
  const at = source.lastIndexOf('\nexport {');
  if (at < 0 && source.search(IMPORT) < 0) return source;
  new vm.SourceTextModule(source, { identifier: 'main.js' });
  const missing = (_, clause, from) =>
    (clause.match(/[\w$]+(?=\s*(?:[,}]|$))/g) ?? []).map(name => `const ${name} = moonfarm.missing(${from});`).join('');
  return (at < 0 ? source : source.slice(0, at)).replace(IMPORT, missing);
}

/** A context's globals are many times slower to reach than a module's variables, so this makes them all local. */
const withLocals = source => `{const {${BUILT_INS}} = globalThis; (() => {${source}\n})()}`;

function compile(artifact) {
  // Strict, as a module is.
  const strictly = source => new vm.Script(`'use strict';${source}`, { filename: 'main.js' });
  const source = asScript(Buffer.from(artifact, 'base64').toString());
  const plain = strictly(source);
  return IS_FOR_USERS ? strictly(withLocals(source)) : plain;
}

/** Stands for something of Node's. It has what `known` has, and calls `lack` when anything else is used. */
function standIn(name, lack, known = {}) {
  const refuse = () => lack(name);
  const get = (_, key) => (Object.hasOwn(known, key) ? known[key] : refuse());
  return new Proxy(function () {}, { get, apply: refuse, construct: refuse });
}

let script;

/** With no artifact, it runs the last one again. */
function run({ artifact, chosen, timeout_ms, output_limit }) {
  try {
    if (artifact !== null) script = compile(artifact);
  } catch (error) {
    return failure(error instanceof SyntaxError ? 'refused' : 'fault', error);
  }
  let printed = '';
  const log = text => {
    printed += `${text}\n`.slice(0, output_limit + 1 - printed.length);
    if (printed.length > output_limit) throw new Error('too much output');
  };
  // The program may catch the error, so the lack is remembered.
  let lacking;
  const lack = name => {
    lacking ??= name;
    throw new Error(`${name} is missing`);
  };
  const moonfarm = { chosen: () => chosen, missing: name => standIn(name, lack) };
  const given = { console: { log }, moonfarm, TextDecoder, TextEncoder };
  if (IS_FOR_USERS) {
    const { platform, env } = process;
    given.process = standIn('process', lack, { platform, env: { ...env }, argv: ['node', 'main.js'], cwd: () => '/module' });
  }
  const context = vm.createContext(given, { microtaskMode: 'afterEvaluate' });
  let reply = { outcome: 'finished' };
  try {
    script.runInContext(context, { timeout: timeout_ms, displayErrors: false });
  } catch (error) {
    reply = error?.code === 'ERR_SCRIPT_EXECUTION_TIMEOUT' ? { outcome: 'timed-out' } : failure('trapped', error);
    const name = /^ReferenceError: (\w+) is not defined/.exec(reply.message)?.[1];
    if (name && (name in globalThis || name === 'require')) lacking ??= name;
  }
  if (lacking) reply = { outcome: 'unsupported', message: `the program needs Node's \`${lacking}\`, which this runner lacks` };
  return { ...reply, stdout: Buffer.from(printed).toString('base64') };
}

serve(request => ({ ...run(request), spent: process.memoryUsage.rss() > RESIDENT_LIMIT }));
