// A compiler and its libraries, with as many shortcuts as the request allows and the release supports.
'use strict';
const fs = require('node:fs');
const path = require('node:path');
const { Compiler } = require('./compiler.cjs');
const { instrument, namesIn } = require('./internals.cjs');
const { DecodedLibrary, NO_LIBRARY, PlainLibrary, contentOf } = require('./library.cjs');

class Workshop {
  #folder;
  #compilerStrings = null;
  #cells = [];
  #firstGlobals = [];
  #hooks = {};
  #contents = new Map();
  #libraries = new Map();
  #lastLibrary = null;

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
      // Or a build would inherit the last link's debug flag.
      this.setGlobals(this.#firstGlobals);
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

  forgetIdleLibraries() {
    this.#libraries = new Map([...this.#libraries].filter(([, library]) => library === this.#lastLibrary));
  }

  /** Names a target's library by what is in it. */
  contentOf(target) {
    if (!this.#contents.has(target)) this.#contents.set(target, contentOf(path.join(this.#folder, target)));
    return this.#contents.get(target);
  }

  globals() {
    return this.#cells.map(cell => [cell, cell[1]]);
  }

  /** A cell that holds a function is a class, made once. */
  setGlobals(globals) {
    for (const [cell, value] of globals) if (typeof cell[1] !== 'function') cell[1] = value;
  }

  #load() {
    this.#cells = [];
    this.#hooks.cell = cell => (this.#cells.push(cell), cell);
    this.compiler.load();
    this.#hooks.cell = cell => cell;
    this.#firstGlobals = this.globals();
  }

  #library(target) {
    const content = this.contentOf(target);
    if (!this.#libraries.has(content)) {
      const Library = this.isInstrumented ? DecodedLibrary : PlainLibrary;
      this.#libraries.set(content, new Library(path.join(this.#folder, target), this.#compilerStrings));
    }
    return (this.#lastLibrary = this.#libraries.get(content));
  }
}

module.exports = { Workshop };
