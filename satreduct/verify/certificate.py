"""Evidence that a list holds exactly the reducts, which can be checked without trusting any search.

The argument has four steps, and `check_certificate` takes them in turn:

1. Every reduct hits each clause. A clause is that of two rows that must be told apart, a set of the given family, or
   the attributes outside a set that is insufficient.
2. Each listed set is a reduct, so no other reduct contains it.
3. The formula says just that: hit every clause, contain no listed set. An unlisted reduct would satisfy it.
4. The proof shows that nothing satisfies it.

The clauses need not be all that there are. Too few would only make the formula satisfiable. docs/verifying.md
describes the files.
"""

import json
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from satreduct.base.clock import Clock
from satreduct.base.files import write_together
from satreduct.base.frames import Tabular, frame
from satreduct.base.names import braced, quoted
from satreduct.base.sets import from_masks, words_for
from satreduct.base.tunables import tuned
from satreduct.errors import InputError, Option, SatreductError, worded
from satreduct.table.loaded import Loaded
from satreduct.verify.complete import Evidence
from satreduct.verify.manifest import MANIFEST, found_in, manifest_for, mismatch, read_manifest
from satreduct.verify.partitions import checked
from satreduct.verify.proofs import Formula, ProofError, check_proof, checker_for, proof_line
from satreduct.verify.verdicts import Verifier
from satreduct.verify.witnesses import GivenSet, Miss, RowPair

if TYPE_CHECKING:
    from pandas import DataFrame

CLAUSES, REDUCTS, FORMULA = "clauses.jsonl", "reducts.jsonl", "formula.cnf"
SOLVER_PROOF, PROOF = "proof.drup", "proof.drat"  # of format 1, and of later ones


@dataclass(frozen=True)
class CertificateCheck(Tabular):
    """Whether a certificate holds, and what it proves or the first fault in it."""

    valid: bool
    reason: str
    checker: str | None  # of the proof, if the check got that far
    terms: dict[str, Any] = field(repr=False)

    def __bool__(self) -> bool:
        return self.valid

    def __str__(self) -> str:
        return self.text(Option.as_keyword)

    def text(self, wording: Callable[[Option], str]) -> str:
        return f"{'valid' if self.valid else 'invalid'}: {worded(self.reason, wording)}"

    def to_dict(self) -> dict[str, Any]:
        return {"valid": self.valid, "reason": str(self.reason), "checker": self.checker} | self.terms

    def to_frame(self) -> "DataFrame":
        return frame([self.to_dict()])


class _Fault(SatreductError):
    """Why a certificate is invalid."""


def refuse_other_files(folder: str | os.PathLike[str]) -> None:
    """A certificate replaces an earlier one, and nothing else."""
    taken = [name for name in (CLAUSES, REDUCTS, FORMULA, PROOF, MANIFEST) if os.path.lexists(Path(folder, name))]
    if taken and found_in(Path(folder)) is None:
        raise InputError(f"{quoted(str(Path(folder, taken[0])))} is not part of a certificate; choose another folder.")


def write_certificate(
    folder: str | os.PathLike[str], verifier: Verifier, evidence: Evidence, clock: Clock, loaded: Loaded | None = None
) -> None:
    refuse_other_files(folder)
    earlier = found_in(Path(folder))
    formula = Formula(len(verifier.data.names), [clause.mask for clause in evidence.clauses], evidence.reducts)
    contents: dict[str, Iterable[str]] = {
        CLAUSES: (json.dumps(_record(clause, verifier)) for clause in evidence.clauses),
        REDUCTS: (json.dumps(verifier.names_of(reduct)) for reduct in evidence.reducts),
        FORMULA: formula.lines(),
        PROOF: map(proof_line, evidence.proof),
        MANIFEST: [json.dumps(manifest_for(verifier, loaded))],
    }
    write_together(folder, {name: _chunks(checked(lines, clock)) for name, lines in contents.items()})
    if earlier and earlier.get("version") == 1:
        Path(folder, SOLVER_PROOF).unlink(missing_ok=True)


def _record(clause: Miss, verifier: Verifier) -> dict[str, Any]:
    if isinstance(clause, GivenSet) or (isinstance(clause, RowPair) and clause.each_suffices):
        return clause.to_dict()
    sets = {"insufficient": verifier.everything ^ clause.mask, "attributes": clause.mask}
    return clause.origin() | {key: verifier.names_of(mask) for key, mask in sets.items()}


def _chunks(lines: Iterator[str]) -> Iterator[bytes]:
    while some := list(islice(lines, 4096)):
        yield "".join(f"{line}\n" for line in some).encode()


def check_certificate(
    folder: str | os.PathLike[str], verifier: Verifier, clock: Clock, loaded: Loaded | None = None
) -> CertificateCheck:
    manifest, terms, checker = read_manifest(folder), verifier.meaning.to_dict(), None
    from_solver = manifest["version"] == 1
    proof_file = SOLVER_PROOF if from_solver else PROOF
    try:
        if difference := mismatch(manifest, verifier, loaded.label_names if loaded else ()):
            raise _Fault(difference)
        files = _Files(Path(folder), verifier, clock)
        formula = Formula(len(verifier.data.names), files.clauses(), files.reducts())
        if files.lines(FORMULA) != list(checked(formula.lines(), clock)):
            raise _Fault(f"{FORMULA} is not the formula of the listed clauses and reducts")
        proof = files.lines(proof_file)
        checker = checker_for(formula, len(proof), replayable=not from_solver)
        check_proof(checker, formula, proof, clock)
    except _Fault as fault:
        return CertificateCheck(False, fault.message, checker, terms)
    except ProofError as fault:
        return CertificateCheck(False, f"{checker} rejects {proof_file}: {fault}", checker, terms)
    proved = f"every listed set is a reduct, and there is none besides these {len(formula.reducts):,}"
    return CertificateCheck(True, f"{proved} (proof checked by {checker})", checker, terms)


class _Files:
    """A certificate's lists, of which every line is confirmed on the data."""

    def __init__(self, folder: Path, verifier: Verifier, clock: Clock) -> None:
        self._folder, self._verifier, self._clock = folder, verifier, clock
        self._bits = {name: 1 << column for column, name in enumerate(verifier.data.names)}

    def lines(self, name: str) -> list[str]:
        try:
            text = (self._folder / name).read_text(encoding="utf-8")
        except OSError, ValueError:
            raise _Fault(f"{name} is absent or cannot be read") from None
        return text.removesuffix("\n").split("\n") if text else []

    def clauses(self) -> list[int]:
        clauses, claimed = [], {}
        for place, record in self._records(CLAUSES):
            match record:
                case {"insufficient": inside, "attributes": names}:
                    clauses.append(self._mask(names, place))
                    if self._mask(inside, place) != self._verifier.everything ^ clauses[-1]:
                        raise _Fault(f"the clause on {place} is not the attributes outside its insufficient set")
                    claimed[self._verifier.everything ^ clauses[-1]] = place
                case {"rows": [int(x), int(y)], "attributes": names}:
                    clauses.append(self._cited([x, y], f"rows {x} and {y}", names, place))
                case {"set": int(number), "attributes": names}:
                    clauses.append(self._cited([number], f"set {number}", names, place))
                case _:
                    raise _Fault(f"{place} is not a clause with its origin")
        masks = iter(claimed)
        while batch := list(islice(masks, tuned.verdict_batch)):
            for mask, miss in zip(batch, self._verifier.missed(batch, self._clock), strict=True):
                if miss is None:
                    raise _Fault(
                        f"{claimed[mask]} calls {braced(self._verifier.names_of(mask))} insufficient, and it is not"
                    )
        return clauses

    def reducts(self) -> list[int]:
        reducts = [self._mask(names, place) for place, names in self._records(REDUCTS)]
        if len(set(reducts)) < len(reducts):
            raise _Fault(f"{REDUCTS} lists a set more than once")
        verdicts = self._verifier.verdicts(from_masks(reducts, words_for(len(self._bits))), self._clock)
        for number, verdict in enumerate(verdicts, 1):
            if not verdict:
                raise _Fault(f"line {number} of {REDUCTS}, {braced(verdict.attributes)}, is {verdict.verdict}")
        return reducts

    def _cited(self, numbers: list[int], origin: str, names: Any, place: str) -> int:
        clause = self._verifier.misses(self._clock).clause_of(numbers)
        if clause is None:
            raise _Fault(f"{place} cites {origin}, where the data gives no clause")
        if names != list(clause.attributes):
            raise _Fault(f"{place} is not the clause of {origin}, which is {braced(clause.attributes)}")
        return clause.mask

    def _mask(self, names: Any, place: str) -> int:
        if not (isinstance(names, list) and all(isinstance(name, str) and name in self._bits for name in names)):
            raise _Fault(f"{place} is not a list of the attributes' names")
        return sum({self._bits[name] for name in names})

    def _records(self, name: str) -> Iterator[tuple[str, Any]]:
        """Each line's place, for messages, and its value."""
        for number, line in enumerate(checked(self.lines(name), self._clock), 1):
            place = f"line {number} of {name}"
            try:
                yield place, json.loads(line)
            except ValueError, RecursionError:
                raise _Fault(f"{place} is not JSON") from None
