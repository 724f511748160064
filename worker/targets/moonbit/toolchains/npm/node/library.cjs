// The built standard library of one target, as the compiler's arguments.
'use strict';
const fs = require('node:fs');
const path = require('node:path');
const { digest } = require('./digest.cjs');
const { Pruner } = require('./pruning.cjs');

const PREFIX = 'moonbitlang/core/';

const readBytes = file => new Uint8Array(fs.readFileSync(file));
const readOcamlString = file => fs.readFileSync(file, 'latin1');

function readIndex(folder) {
  const index = JSON.parse(fs.readFileSync(path.join(folder, 'index.json')));
  return {
    interfaces: Object.entries(index.interfaces).map(([name, file]) => [PREFIX + name, path.join(folder, file)]),
    cores: index.cores.map(file => path.join(folder, file)),
  };
}

/** A package goes by the aliases that it is imported under, or else by its folder, unless an import has taken that. */
function underAliases(interfaces, imports) {
  return [...interfaces].flatMap(([name, content]) => {
    const folder = name.slice(PREFIX.length);
    const aliases = Object.keys(imports).filter(alias => imports[alias] === name);
    if (aliases.length === 0) aliases.push(Object.hasOwn(imports, folder) ? name : folder);
    return aliases.map(alias => [`/lib/core/${folder}:${alias}`, content]);
  });
}

/** The same for two targets whose libraries were built to the same bytes. */
function contentOf(folder) {
  const { interfaces, cores } = readIndex(folder);
  return digest(...[...interfaces.map(([, file]) => file), ...cores].map(file => digest(fs.readFileSync(file))));
}

/** Through the compiler's public interface, which decodes every file on every call. */
class PlainLibrary {
  #cores;

  constructor(folder) {
    const { interfaces, cores } = readIndex(folder);
    this.interfaces = new Map(interfaces.map(([name, file]) => [name, readBytes(file)]));
    this.#cores = cores.map(readBytes);
  }

  coresWith(own) {
    return [...this.#cores, ...own];
  }
}

/** Decoded once and handed over through the hooks of internals.cjs. The compiler never writes to it. */
class DecodedLibrary {
  #index;
  #compilerStrings;
  #decodedInterfaces = [];
  #packages = null;
  #pruner = null;
  #own = [];

  constructor(folder, compilerStrings) {
    this.#index = readIndex(folder);
    this.#compilerStrings = compilerStrings;
    // The compiler is given each interface's number in place of its content.
    this.interfaces = new Map(this.#index.interfaces.map(([name], number) => [name, Buffer.from(`${number}`)]));
  }

  /** One empty file stands for them all, since the compiler copies what it is given a byte at a time. */
  coresWith(own) {
    this.#own = own;
    return [new Uint8Array()];
  }

  decodeInterface(decode, name, number) {
    if (!/^\d+$/.test(number)) return decode(name, number); // One of the program's own.
    return (this.#decodedInterfaces[number] ??= decode(name, readOcamlString(this.#index.interfaces[number][1])));
  }

  /** A core file decodes to an OCaml array of packages: a tag, then the elements. */
  decodeCore(decode, prune) {
    this.#packages ??= this.#index.cores.flatMap(file => decode(readOcamlString(file)).slice(1));
    const program = [0, ...this.#own.flatMap(core => decode(Buffer.from(core).toString('latin1')).slice(1))];
    if (prune) this.#pruner ??= new Pruner(this.#packages, this.#compilerStrings);
    return [0, ...(prune ? this.#pruner.packagesFor(program) : this.#packages), ...program.slice(1)];
  }
}

/** For a program that is the standard library itself. */
const NO_LIBRARY = {
  interfaces: new Map(),
  coresWith: own => own,
  decodeInterface: (decode, ...given) => decode(...given),
  decodeCore: (decode, _, core) => decode(core),
};

module.exports = { PlainLibrary, DecodedLibrary, NO_LIBRARY, contentOf, readBytes, underAliases };
