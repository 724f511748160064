// Hosts the vendor's compiler, which expects to be a web worker that speaks comlink.
'use strict';
const fs = require('node:fs');
const { CachedScript } = require('./bytecode.cjs');
const { collectYoungGarbage } = require('./heap.cjs');

const TRANSCRIPT_LIMIT = 1 << 16;

class Compiler {
  #script;
  #instantiate;
  #hooks;
  #listener = null;
  #settle = null;
  /** What the compiler has printed during this call. It must not reach our standard output. */
  transcript = '';

  /** `hooks` is in scope for the script as `$farm`. */
  constructor(script, hooks, bytecodeFolder) {
    this.#hooks = hooks;
    const source = `(function (require, console, $farm) {${script}\n})`;
    this.#script = new CachedScript(source, 'moonc-worker.js', bytecodeFolder);
    this.#instantiate = this.#script.run();
  }

  saveBytecode() {
    this.#script.save();
  }

  get isLoaded() {
    return this.#listener !== null;
  }

  load() {
    if (this.isLoaded) return;
    const record = text => {
      if (this.transcript.length < TRANSCRIPT_LIMIT) this.transcript += text;
    };
    const writeSync = (fd, bytes, offset, length) => {
      record(Buffer.from(bytes.subarray(offset, offset + length)));
      return length;
    };
    const log = (...words) => record(words.join(' ') + '\n');
    Object.assign(globalThis, {
      self: globalThis,
      addEventListener: (_, listener) => (this.#listener = listener),
      postMessage: message => this.#settle(message),
    });
    const quietly = name => (/^(node:)?fs$/.test(name) ? { ...fs, writeSync } : require(name));
    this.#instantiate(quietly, { log, warn: log, error: log }, this.#hooks);
    process.removeAllListeners('uncaughtException');
  }

  /** A failure leaves errors and half-built state behind, which would fail the next program too. */
  forget() {
    this.#listener = null;
  }

  /** Rejects with what the compiler threw: an array for an OCaml exception, else an error's fields. */
  call(name, value) {
    this.load();
    collectYoungGarbage();
    this.transcript = '';
    return new Promise((resolve, reject) => {
      this.#settle = reply => (reply.type === 'RAW' ? resolve(reply.value) : reject(reply.value.value));
      const data = { id: '1', type: 'APPLY', path: [name], argumentList: [{ type: 'RAW', value }] };
      this.#listener({ origin: '', data });
    });
  }
}

module.exports = { Compiler };
