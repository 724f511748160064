"""Check that an artifact has each name that its package's manifest exports."""

import json
import re

from broker.model.observations import Diagnosis
from worker.targets.moonbit.syntax.declarations import Declaration, declarations
from worker.targets.moonbit.toolchains.npm.compiler_process import PackageSource

_WASM_MAGIC = b"\0asm"
_A_FUNCTION = b"\0"
_ONE_BYTE_LENGTHS = 128


def missing_export(package: PackageSource, artifact: bytes) -> Diagnosis | None:
    """Return why the artifact is invalid, if it lacks an export that the language's documentation promises."""
    if not package.link.exports:
        return None
    exportable = {each.name for _, text in package.files for each in declarations(text) if _is_exportable(each)}
    for export in package.link.exports:
        function, _, alias = export.partition(":")
        if function in exportable and not _has_name(artifact, alias or function):
            return Diagnosis("invalid-artifact", "it lacks a function that the manifest exports")
    return None


def _is_exportable(declaration: Declaration) -> bool:
    """Return whether it is a public function for every target, and is neither a method nor generic."""
    heading = re.match(r"fn \w+\((?!\s*self\b)", declaration.text[declaration.keyword_start :])
    return heading is not None and "pub" in declaration.modifiers and not declaration.is_conditional


def _has_name(artifact: bytes, name: str) -> bool:
    """Search for the name as an export spells it. A chance match hides a fault, but never makes one."""
    if artifact.startswith(_WASM_MAGIC):
        spelled = name.encode()
        length = bytes([len(spelled)]) if len(spelled) < _ONE_BYTE_LENGTHS else b""
        return length + spelled + _A_FUNCTION in artifact
    _, keyword, exports = artifact.decode(errors="replace").rpartition("\nexport ")
    spellings = "|".join(map(re.escape, (name, json.dumps(name), json.dumps(name, ensure_ascii=False))))
    return bool(keyword and re.search(rf"\s(?:{spellings})[\s,]", exports))
