// Leaves out the library's definitions that a program cannot reach, since the linker hashes every one twice.
//
// A definition is reached only by name. So it is kept if code that is kept holds its whole name. The linker also puts
// names together, as for a trait's method. So it is kept too if the name's last word occurs in the program, in a trait's
// declaration or in the compiler itself, and its other words (package, type, trait) occur there or in code that is kept.
// That keeps too much, and needs to know almost nothing of the compiler's representation.
'use strict';
const { isDeepStrictEqual } = require('node:util');

// A decoded package is [0, items, types, traits, methods, name], and a list is [0, head, tail] or 0.
const ITEMS = 1;
const TRAITS = 3;
const GLOBAL_TAG = 1;
const FUNCTION_TAG = 2;

/** The strings in an OCaml value, and its blocks that end with one, as a qualified name does. */
function partsOf(root) {
  const strings = new Set();
  const names = [];
  const blocks = new Set([root]);
  for (const block of blocks) {
    let field;
    for (let at = 1; at < block.length; at++) {
      field = block[at];
      if (typeof field === 'string') strings.add(field);
      else if (Array.isArray(field)) blocks.add(field);
    }
    if (typeof field === 'string') names.push(block);
  }
  return { strings: [...strings], names };
}

/** Foreign functions and anything unfamiliar have no name here, so they are always kept. */
function nameOf(item) {
  const binder = item[0] === GLOBAL_TAG ? item[1] : item[0] === FUNCTION_TAG && item.length === 2 && item[1]?.[1];
  // This is a qualified name, or a temporary's, which holds that of the definition that it was lifted from.
  const name = binder?.[1];
  return Array.isArray(name) && typeof name.at(-1) === 'string' ? name : null;
}

function entriesOf(decoded) {
  const entries = [];
  for (let list = decoded[ITEMS]; list !== 0; list = list[2]) {
    const name = nameOf(list[1]);
    entries.push({ item: list[1], name, needs: name ? [...partsOf(name).strings, asLastWord(name.at(-1))] : [], mentions: null });
  }
  return entries;
}

const asLastWord = string => `\0${string}`;
const inAnyPlace = strings => strings.flatMap(string => [string, asLastWord(string)]);

class Pruner {
  #packages;
  #entriesNeeding = new Map();
  /** What every program reaches: words and entries. */
  #always = new Set();

  constructor(packages, compilerStrings) {
    this.#packages = packages.map(decoded => ({ decoded, entries: entriesOf(decoded) }));
    const all = this.#packages.flatMap(({ entries }) => entries);
    for (const entry of all) {
      for (const need of entry.needs) {
        if (!this.#entriesNeeding.has(need)) this.#entriesNeeding.set(need, []);
        this.#entriesNeeding.get(need).push(entry);
      }
    }
    const ofTraits = packages.flatMap(decoded => partsOf([0, decoded[TRAITS]]).strings);
    this.#always = this.#reach([...inAnyPlace([...compilerStrings, ...ofTraits]), ...all.filter(({ name }) => !name)]);
  }

  #entriesNamed(name) {
    const alike = this.#entriesNeeding.get(asLastWord(name.at(-1))) ?? [];
    return alike.filter(entry => entry.name[0] === name[0] && isDeepStrictEqual(entry.name, name));
  }

  #mentionsOf(item) {
    const { strings, names } = partsOf(item);
    return [...strings, ...names.flatMap(name => this.#entriesNamed(name))];
  }

  /** The words and entries that `pending` reaches beyond what every program does. */
  #reach(pending) {
    const reached = new Set();
    const isReached = each => this.#always.has(each) || reached.has(each);
    for (const each of pending) {
      if (isReached(each)) continue;
      reached.add(each);
      if (typeof each !== 'string') pending.push(...(each.mentions ??= this.#mentionsOf(each.item)));
      else for (const entry of this.#entriesNeeding.get(each) ?? []) if (entry.needs.every(isReached)) pending.push(entry);
    }
    return reached;
  }

  packagesFor(program) {
    const reached = this.#reach(inAnyPlace(partsOf(program).strings));
    const isKept = entry => this.#always.has(entry) || reached.has(entry);
    return this.#packages.map(({ decoded, entries }) =>
      decoded.with(ITEMS, entries.reduceRight((rest, entry) => (isKept(entry) ? [0, entry.item, rest] : rest), 0)),
    );
  }
}

module.exports = { Pruner };
