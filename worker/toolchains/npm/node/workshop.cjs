// A compiler and its libraries, with as many shortcuts as the request allows and the release supports.
'use strict';
const fs = require('node:fs');
const path = require('node:path');
const { Compiler } = require('./compiler.cjs');
const { instrument, namesIn } = require('./internals.cjs');
const { DecodedLibrary, NO_LIBRARY, PlainLibrary } = require('./library.cjs');

class Workshop {
  #folder;
  #compilerStrings = null;
  #globals = [];
  #hooks = {};
  #libraries = new Map();

  constructor(scriptPath, mayInstrument, bytecodeFolder) {
    const script = fs.readFileSync(scriptPath, 'utf8');
    const instrumented = mayInstrument ? instrument(script) : null;
    if (instrumented) this.#compilerStrings = namesIn(script);
    this.#folder = path.dirname(scriptPath);
    this.compiler = new Compiler(instrumented ?? script, this.#hooks, bytecodeFolder);
  }

  get isInstrumented() {
    return this.#compilerStrings !== null;
  }

  /** Readies the compiler for one package, and returns the library to give it. */
  prepare(target, shortcuts, isLibrary = false) {
    if (!this.compiler.isLoaded) this.#load();
    const library = isLibrary ? NO_LIBRARY : this.#library(target);
    if (this.isInstrumented) {
      this.#restoreGlobals();
      this.#hooks.clearDiagnostics();
      this.#hooks.decodeInterface = (...given) => library.decodeInterface(...given);
      this.#hooks.decodeCore = (decode, core) => library.decodeCore(decode, shortcuts !== 'decoded', core);
    }
    return library;
  }

  /** The hooks undo what a link, a rejection or a crash leaves. Loading again would throw away the JIT's work. */
  recoverFrom(outcome) {
    if (!this.isInstrumented || outcome === 'fault') this.compiler.forget();
  }

  #load() {
    const cells = [];
    this.#hooks.cell = cell => (cells.push(cell), cell);
    this.compiler.load();
    this.#hooks.cell = cell => cell;
    this.#globals = cells.map(cell => ({ cell, first: cell[1] }));
  }

  /** Or a build would inherit the last link's debug flag. A cell that holds a function is a class, made once. */
  #restoreGlobals() {
    for (const { cell, first } of this.#globals) if (typeof cell[1] !== 'function') cell[1] = first;
  }

  #library(target) {
    if (!this.#libraries.has(target)) {
      const Library = this.isInstrumented ? DecodedLibrary : PlainLibrary;
      this.#libraries.set(target, new Library(path.join(this.#folder, target), this.#compilerStrings));
    }
    return this.#libraries.get(target);
  }
}

module.exports = { Workshop };
