"""Evidence that a list holds exactly the reducts, which can be checked without trusting any search.

The argument has four steps, and `check_certificate` takes them in turn:

1. Each clause is the clause of two rows that must be told apart, so every reduct hits it.
2. Each listed set is a reduct, so no other reduct contains it.
3. The formula says just that: hit every clause, contain no listed set. An unlisted reduct would satisfy it.
4. The proof shows that nothing satisfies it. The checker, dratify, shares no code with us or with the solver.

The clauses need not be all of the table's. Too few would only make the formula satisfiable. docs/verifying.md
describes the files.
"""

import json
import os
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from satreduct.base.clock import Clock
from satreduct.base.names import braced
from satreduct.base.sets import Family, from_masks, mask_of, words_for
from satreduct.errors import InputError
from satreduct.table.model import Table
from satreduct.verify.complete import Refutation, encode, find_unlisted, verified_reducts
from satreduct.verify.verdicts import Verdict, Verifier
from satreduct.verify.witnesses import Clause

FORMAT, VERSION = "satreduct certificate", 1
CLAUSES, REDUCTS, FORMULA, PROOF = "clauses.jsonl", "reducts.jsonl", "formula.cnf", "proof.drup"
MANIFEST = "certificate.json"
FILES = (CLAUSES, REDUCTS, FORMULA, PROOF, MANIFEST)


@dataclass(frozen=True)
class CertificateCheck:
    """Whether a certificate holds, and what it proves or the first fault in it."""

    valid: bool
    reason: str

    def __str__(self) -> str:
        return f"{'valid' if self.valid else 'invalid'}: {self.reason}"

    def to_dict(self) -> dict[str, Any]:
        return {"valid": self.valid, "reason": self.reason}


class _Fault(Exception):
    """Why a certificate is invalid."""


def write_certificate(
    directory: str | os.PathLike[str], verifier: Verifier, clauses: Family, verdicts: Sequence[Verdict], clock: Clock
) -> None:
    """Certify that the reducts among `verdicts` are all that there are. Replaces an earlier certificate only."""
    directory = Path(directory)
    taken = [name for name in FILES if os.path.lexists(directory / name)]
    if taken and _manifest(directory) is None:
        raise InputError(f"{directory / taken[0]} is not part of a certificate; choose another folder.")

    reducts = verified_reducts(verdicts)
    found = find_unlisted(verifier, clauses, reducts, clock, prove=True)
    if not isinstance(found, Refutation):
        raise InputError(f"There is nothing to certify: the list lacks the reduct {braced(verifier.names_of(found))}.")
    # The solver leaves out the empty clause when the formula is refuted as it is loaded.
    proof = found.proof if found.proof[-1:] == ["0"] else [*found.proof, "0"]
    contents: dict[str, Iterable[str]] = {
        CLAUSES: (json.dumps(clause.to_dict()) for clause in found.clauses),
        REDUCTS: (json.dumps(verifier.names_of(reduct)) for reduct in reducts),
        FORMULA: _dimacs(verifier, found.clauses, reducts),
        PROOF: proof,
        MANIFEST: [json.dumps({"format": FORMAT, "version": VERSION} | _question(verifier))],
    }
    try:
        _publish(directory, contents)
    except OSError as error:
        raise InputError(f"Cannot write a certificate to {directory}: {error.strerror}.") from None


def check_certificate(directory: str | os.PathLike[str], verifier: Verifier, clock: Clock) -> CertificateCheck:
    directory = Path(directory)
    manifest = _manifest(directory)
    if manifest is None:
        raise InputError(f"There is no certificate in {directory}: {MANIFEST} is absent or not one of ours.")
    if manifest.get("version") != VERSION:
        version = json.dumps(manifest.get("version"))
        raise InputError(f"The certificate has format version {version}, and this release reads version {VERSION}.")
    try:
        _check_question(manifest, verifier)
        clauses = _checked_clauses(directory, verifier, clock)
        reducts = _checked_reducts(directory, verifier, clock)
        formula = list(_dimacs(verifier, clauses, reducts))
        if _lines(directory / FORMULA) != formula:
            raise _Fault(f"{FORMULA} is not the formula of the listed clauses and reducts")
        _check_proof(formula, _lines(directory / PROOF), len(verifier.data.names), clock)
    except _Fault as fault:
        return CertificateCheck(False, str(fault))
    return CertificateCheck(True, f"every listed set is a reduct, and there is none besides these {len(reducts):,}")


def _question(verifier: Verifier) -> dict[str, Any]:
    """What the certificate is about. A family of sets has no criterion, missing rule or decision."""
    data = verifier.data
    if not isinstance(data, Table):
        return {"input": "sets", "attributes": list(data.names)}
    meaning = verifier.meaning
    asked = {"criterion": meaning.criterion, "missing": meaning.missing, "decision": list(data.decision_names)}
    return {"input": "table", **asked, "attributes": list(data.names)}


def _dimacs(verifier: Verifier, clauses: Sequence[Clause], reducts: Sequence[int]) -> Iterator[str]:
    yield f"p cnf {len(verifier.data.names)} {len(clauses) + len(reducts)}"
    for literals in encode(clauses, reducts):
        yield " ".join(map(str, [*literals, 0]))


def _publish(directory: Path, contents: dict[str, Iterable[str]]) -> None:
    """Write everything aside first, so that a full disk or Ctrl-C leaves the folder as it was."""
    existed = directory.exists()
    directory.mkdir(parents=True, exist_ok=True)
    try:
        with tempfile.TemporaryDirectory(suffix=".partial", dir=directory) as aside:
            for name, lines in contents.items():
                with open(Path(aside, name), "w", encoding="utf-8", newline="\n") as file:
                    file.writelines(f"{line}\n" for line in lines)
            for name in contents:
                os.replace(Path(aside, name), directory / name)
    except BaseException:
        if not existed:
            with suppress(OSError):
                directory.rmdir()
        raise


def _manifest(directory: Path) -> dict[str, Any] | None:
    try:
        manifest = json.loads((directory / MANIFEST).read_bytes())
    except (OSError, ValueError, RecursionError):
        return None
    return manifest if isinstance(manifest, dict) and manifest.get("format") == FORMAT else None


def _lines(path: Path) -> list[str]:
    try:
        text = path.read_text(encoding="utf-8")
    except (OSError, ValueError):
        raise _Fault(f"{path.name} is absent or cannot be read") from None
    return text.removesuffix("\n").split("\n") if text else []


def _records(path: Path, clock: Clock) -> Iterator[tuple[str, Any]]:
    """Each line's place, for messages, and its value."""
    for number, line in enumerate(_lines(path), 1):
        clock.check()
        place = f"line {number} of {path.name}"
        try:
            yield place, json.loads(line)
        except (ValueError, RecursionError):
            raise _Fault(f"{place} is not JSON") from None


def _check_question(manifest: dict[str, Any], verifier: Verifier) -> None:
    for key, asked in _question(verifier).items():
        if (stated := manifest.get(key)) == asked:
            continue
        if key == "attributes":
            raise _Fault("it was made for other attributes, or for these in another order")
        subject = "missing rule" if key == "missing" else key
        raise _Fault(f"it was made for the {subject} {json.dumps(stated)}, but is checked for {json.dumps(asked)}")


def _checked_clauses(directory: Path, verifier: Verifier, clock: Clock) -> list[Clause]:
    clauses = []
    for place, record in _records(directory / CLAUSES, clock):
        match record:
            case {"rows": [int(), int()] as numbers, "attributes": names}:
                origin = f"rows {numbers[0]} and {numbers[1]}"
            case {"set": int(number), "attributes": names}:
                numbers, origin = [number], f"set {number}"
            case _:
                raise _Fault(f"{place} is not a clause with its origin")
        clause = verifier.misses(clock).clause_of(numbers)
        if clause is None:
            raise _Fault(f"{place} cites {origin}, where the data gives no clause")
        if names != list(clause.attributes):
            raise _Fault(f"{place} is not the clause of {origin}, which is {braced(clause.attributes)}")
        clauses.append(clause)
    return clauses


def _checked_reducts(directory: Path, verifier: Verifier, clock: Clock) -> list[int]:
    columns = {name: column for column, name in enumerate(verifier.data.names)}
    reducts = []
    for place, names in _records(directory / REDUCTS, clock):
        if not (isinstance(names, list) and all(isinstance(name, str) and name in columns for name in names)):
            raise _Fault(f"{place} is not a list of the attributes' names")
        reducts.append(mask_of(columns[name] for name in names))
    if len(set(reducts)) < len(reducts):
        raise _Fault(f"{REDUCTS} lists a set more than once")
    for number, verdict in enumerate(verifier.verdicts(from_masks(reducts, words_for(len(columns))), clock), 1):
        if verdict.verdict != "reduct":
            raise _Fault(f"line {number} of {REDUCTS}, {braced(verdict.attributes)}, is {verdict.verdict}")
    return reducts


def _check_proof(formula: list[str], proof: list[str], variables: int, clock: Clock) -> None:
    import dratify

    def steps() -> Iterator[tuple[str, Sequence[int]]]:
        for number, line in enumerate(proof, 1):
            clock.check()
            try:
                parsed = dratify.parse_proof(line)
            except ValueError:
                raise _Fault(f"line {number} of {PROOF} is not a proof step") from None
            # The checker sizes its arrays by the largest variable that it meets.
            if any(abs(dratify.to_dimacs(literal)) > variables for _, literals in parsed for literal in literals):
                raise _Fault(f"line {number} of {PROOF} names a variable that the formula lacks")
            yield from parsed

    result = dratify.DRATChecker(dratify.parse_dimacs("\n".join(formula)), check_rat=False).check(steps())
    if not result.ok:
        raise _Fault(f"the checker rejects {PROOF}: {result.reason}")
