// Answers build requests with one warm compiler: node helper.cjs RELEASE/moonc-worker.js [BYTECODE_FOLDER]
'use strict';
const fs = require('node:fs');
const path = require('node:path');
const { digest } = require('./digest.cjs');
const failures = require('./failures.cjs');
const { fitsAlone, fitsBesideAnother } = require('./heap.cjs');
const { readBytes, underAliases } = require('./library.cjs');
const { send, serve } = require('./lines.cjs');
const { withModuleInLocations } = require('./locations.cjs');
const { Recent } = require('./recent.cjs');
const { Workshop } = require('./workshop.cjs');

const EVERY_BUILD = { indirectImportMiFiles: [], errorFormat: 'json', enableValueTracing: false };

let workshop = null;
let phase = 'load';

/** The first request decides whether this process runs the compiler's script as published. */
function open({ shortcuts = 'none' }) {
  return (workshop ??= new Workshop(process.argv[2], shortcuts !== 'none', process.argv[3]));
}

function load({ target, shortcuts }) {
  workshop.prepare(target, shortcuts);
  return { outcome: 'loaded', is_instrumented: workshop.isInstrumented };
}

/** The packages that others import, which change far less often than those that import them. */
const imported = new Recent(300);
/** The last debug build and the last release build, for the next target. */
const mains = new Recent(2);

/** Two targets whose whole libraries were built to the same bytes share a front end, unless the source names one. */
function frontEndFor({ files }, target, shortcuts) {
  const isShared = shortcuts === 'pruned' && !files.some(([, text]) => /#cfg|\bextern\b/.test(text));
  return isShared ? workshop.contentOf(target) : target;
}

async function buildProgram({ packages, target, debug, shortcuts, only_check: onlyCheck }) {
  const isLibrary = packages.some(({ name }) => name === 'moonbitlang/core/builtin');
  const built = new Map();
  const pkgSources = packages.map(({ name }) => `${name}:main:/`);
  let library;
  phase = 'build';
  for (const unit of packages) {
    const { name, files, imports, is_main: isMain } = unit;
    library = workshop.prepare(target, shortcuts, isLibrary);
    const missing = Object.values(imports).find(other => !built.has(other) && !library.interfaces.has(other));
    if (missing) return failures.missingImport(missing);
    const direct = Object.entries(imports).filter(([, other]) => built.has(other));
    const needs = new Set(direct.flatMap(([, other]) => [other, ...built.get(other).needs]));
    const indirect = [...needs].filter(other => !Object.values(imports).includes(other)).map(other => [other, other]);
    const isLast = unit === packages.at(-1);
    const call = isLast && onlyCheck ? 'check' : 'buildPackage';
    const mayReuse = call === 'buildPackage' && (!isLast || shortcuts === 'pruned');
    const recent = isMain ? mains : imported;
    const given = [...needs].map(other => built.get(other).mi);
    const key = mayReuse && digest(JSON.stringify([name, unit.module, files, imports, isMain, frontEndFor(unit, target, shortcuts), debug]), ...given);
    const earlier = recent.get(key);
    // The link goes on from the identifier numbers that the build has left.
    if (earlier) workshop.setGlobals(earlier.globals);
    const result = earlier ?? (await workshop.compiler.call(call, {
      ...EVERY_BUILD,
      mbtFiles: files,
      // Given as `indirectImportMiFiles`, a package's trait implementations would not be found.
      miFiles: [...direct, ...indirect].map(([alias, other]) => [`${other}:${alias}`, built.get(other).mi]),
      stdMiFiles: underAliases(library.interfaces, imports),
      target,
      pkg: name,
      pkgSources,
      isMain,
      noOpt: debug,
    }));
    if (call === 'check' ? failures.errorsIn(result.diagnostics).length : !result.core) {
      return failures.rejection(result.diagnostics);
    }
    // Unpatched, the compiler would report this package's warnings again, at places in the next one's files.
    if (!isLast && result.diagnostics?.length) workshop.recoverFrom('built');
    if (!earlier && result.core) result.core = withModuleInLocations(result.core, unit);
    if (mayReuse) recent.set(key, { mi: result.mi, core: result.core, globals: isMain ? workshop.globals() : [] });
    built.set(name, { ...result, needs });
  }
  if (onlyCheck || !packages.at(-1).is_main) return { outcome: 'built' };
  phase = 'link';
  const { link } = packages.at(-1);
  const linked = await workshop.compiler.call('linkCore', {
    coreFiles: library.coresWith([...built.values()].map(({ core }) => core)),
    main: packages.at(-1).name,
    pkgSources: ['moonbitlang/core:moonbit-core:/lib/core', ...pkgSources],
    target,
    debug,
    noOpt: debug,
    exportedFunctions: link.exports,
    useJsBuiltinString: link['use-js-builtin-string'],
    importedStringConstants: '_',
    outputFormat: 'wasm',
    testMode: false,
    sourceMap: false,
    sources: {},
    stopOnMain: false,
  });
  workshop.compiler.saveBytecode();
  return { outcome: 'built', artifact: Buffer.from(linked.result).toString('base64') };
}

async function buildPackage({ target, name, origin, files, imports, output }) {
  phase = 'build';
  const built = await workshop.compiler.call('buildPackage', {
    ...EVERY_BUILD,
    mbtFiles: files.map(file => [path.basename(file), fs.readFileSync(file, 'utf8')]),
    miFiles: imports.map(([alias, file]) => [alias, readBytes(file)]),
    stdMiFiles: [],
    target,
    pkg: name,
    pkgSources: [`${name}:${origin}`],
    isMain: false,
    noOpt: false,
  });
  if (!built.core) return failures.rejection(built.diagnostics);
  fs.writeFileSync(`${output}.core`, built.core);
  fs.writeFileSync(`${output}.mi`, built.mi);
  return { outcome: 'built' };
}

/** A library is decoded again in half a second, and the JIT's work would take ten to redo. */
function makeRoom() {
  if (fitsBesideAnother()) return { outcome: 'loaded' };
  workshop.forgetIdleLibraries();
  return { outcome: 'loaded', spent: !fitsBesideAnother() };
}

const HANDLERS = { load, room: makeRoom, program: buildProgram, package: buildPackage };

async function answer(request) {
  phase = 'load';
  const { compiler } = open(request);
  let reply;
  try {
    reply = await HANDLERS[request.type](request);
  } catch (error) {
    reply = failures.thrown(phase, error, compiler.transcript);
  }
  if (reply.outcome === 'loaded') return reply;
  if (reply.outcome !== 'built' || phase === 'link') workshop.recoverFrom(reply.outcome);
  return { spent: !fitsAlone(), ...reply };
}

// Only the compiler calls this.
const exit = process.exit;
process.exit = code => {
  send(failures.exited(phase, code, workshop.compiler.transcript));
  exit(code);
};

serve(answer);
