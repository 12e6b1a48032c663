"""What a certificate is about: the question, and the options that pose it again on the same table."""

import json
import os
from dataclasses import fields
from pathlib import Path
from typing import Any

from satreduct.base.names import quoted
from satreduct.errors import InputError, Message, Option
from satreduct.table.domain import written
from satreduct.table.loaded import Loaded
from satreduct.table.meaning import as_decimal
from satreduct.table.model import SetFamily, Table
from satreduct.table.options import ReadOptions
from satreduct.verify.relations import RELATION_OPTIONS, relation_options
from satreduct.verify.verdicts import Verifier

FORMAT, VERSION = "satreduct certificate", 2
MANIFEST = "certificate.json"

# The cuts themselves are recorded in place of how they were found, and no path is: a certificate opens no other file.
_UNRECORDED = {"keys", "labels", "cuts", "discretize", "discretize_columns", "max_categories"}
_RECORDED = [field.name for field in fields(ReadOptions) if field.name not in _UNRECORDED]


def manifest_for(verifier: Verifier, loaded: Loaded | None) -> dict[str, Any]:
    return {"format": FORMAT, "version": VERSION} | _question(verifier) | {"reading": _reading(loaded)}


def _question(verifier: Verifier) -> dict[str, Any]:
    data, meaning = verifier.data, verifier.meaning
    if not isinstance(data, Table):
        return {"input": "sets" if isinstance(data, SetFamily) else "test", "attributes": list(data.names)}
    return {
        "input": "table",
        "criterion": meaning.criterion,
        "missing": meaning.missing,
        "epsilon": str(as_decimal(meaning.epsilon)) if meaning.epsilon else None,
        "relation": relation_options(data, meaning) or None,
        "decision": list(data.decision_names),
        "attributes": list(data.names),
    }


def _reading(loaded: Loaded | None) -> dict[str, Any]:
    if loaded is None:
        return {}
    usual, reading = ReadOptions(), dict[str, Any]()
    for name in _RECORDED:
        if (given := getattr(loaded.options, name)) != getattr(usual, name):
            reading[name] = list(map(str, given)) if isinstance(given, tuple) else given
    if loaded.cuts:
        reading["cuts"] = {name: list(map(written, cuts)) for name, cuts in loaded.cuts.items()}
    if loaded.options.labels is not None:
        reading["labels"] = True
    return reading


def found_in(folder: Path) -> dict[str, Any] | None:
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
    except OSError, ValueError, RecursionError:
        return None
    return manifest if isinstance(manifest, dict) and manifest.get("format") == FORMAT else None


def read_manifest(folder: str | os.PathLike[str]) -> dict[str, Any]:
    manifest = found_in(Path(folder))
    if manifest is None:
        raise InputError(f"There is no certificate in {quoted(str(folder))}: {MANIFEST} is absent or not one of ours.")
    if manifest.get("version") not in range(1, VERSION + 1):
        version = json.dumps(manifest.get("version"))
        raise InputError(f"The certificate has format version {version}, and this release reads up to {VERSION}.")
    return manifest


def certificate_options(folder: str | os.PathLike[str], *, labels: Any = None) -> dict[str, Any]:
    """The options of `load` under which a certificate was made. If `labels` were given then, give them again.

    >>> certificate_options("tests/verify/certificate-v2")
    {'ignore': ['note'], 'criterion': 'majority', 'missing': 'value', 'epsilon': '0.2'}
    """
    manifest = read_manifest(folder)
    reading, relation = (manifest.get(part) or {} for part in ("reading", "relation"))
    if not (isinstance(reading, dict) and isinstance(relation, dict) and isinstance(reading.get("cuts", {}), dict)):
        raise InputError(f"The options in {MANIFEST} are damaged.")
    if reading.get("labels") and labels is None:
        raise InputError("The certificate's decisions came from a second file; pass it as ", Option("labels"), ".")
    options = {name: reading.get(name) for name in (*_RECORDED, "cuts")} | {"labels": labels}
    options |= {name: manifest.get(name) for name in ("criterion", "missing", "epsilon")}
    options |= {name: relation.get(name) for name in RELATION_OPTIONS}
    return {name: value for name, value in options.items() if value is not None}


def mismatch(manifest: dict[str, Any], verifier: Verifier, set_aside: tuple[str, ...]) -> Message | None:
    """How the certificate's question differs from the verifier's. `set_aside` are the columns of row labels."""
    for key, asked in _question(verifier).items():
        stated = manifest.get(key)
        if stated == asked:
            continue
        if key == "relation":
            made, checked = _relation_named(stated), _relation_named(asked)
            if made == checked:
                return Message(f"it was made under {made} with other settings")
            return Message(f"it was made under {made}, but is checked under {checked}")
        if key == "epsilon":
            return Message(
                f"it was made for epsilon {json.dumps(stated or '0')}, but is checked for {json.dumps(asked or '0')}"
            )
        if key != "attributes":
            subject = "missing rule" if key == "missing" else key
            return Message(
                f"it was made for the {subject} {json.dumps(stated)}, but is checked for {json.dumps(asked)}"
            )
        for name in set_aside:
            if isinstance(stated, list) and name in stated:
                return Message(
                    f"it has the attribute {quoted(name)}, which is now set aside as row labels; pass ",
                    Option("use", name),
                )
        return Message("it was made for other attributes, or for these in another order")
    return None


def _relation_named(options: Any) -> str:
    return next((name for name in RELATION_OPTIONS if isinstance(options, dict) and name in options), "equality")
