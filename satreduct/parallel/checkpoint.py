"""Checkpoints: what is left of a run, as JSON. docs/long-runs.md gives the format."""

import hashlib
import json
import os
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, Self

from satreduct.base import names, sets
from satreduct.base.clock import now
from satreduct.base.files import Destination, Mark, Target, overwrites, writing
from satreduct.base.tunables import tuned
from satreduct.errors import InputError, Option
from satreduct.hitting.engine import cubes_of, pairs_of
from satreduct.hitting.tally import Tally
from satreduct.parallel.state import Remainder, State

FORMAT = 1


class Checkpoint:
    """Saves on a thread of its own, so that the run does not wait for the disk."""

    def __init__(self, path: str | os.PathLike[str], attributes: int, identity: object) -> None:
        """`identity` is all that decides the answer, as JSON values. A checkpoint of another is refused."""
        self.path, self.attributes, self.fingerprint = Path(path).resolve(), attributes, _digest(identity)
        self._saver = ThreadPoolExecutor(1)
        self._saving: Future[None] | None = None
        self._due = 0.0

    def keep_apart_from(self, output: Destination) -> None:
        if isinstance(output, str | os.PathLike) and (overwrites(output, self.path) or overwrites(self.path, output)):
            raise InputError("The checkpoint and the output need different names.")

    def load(self) -> State | None:
        try:
            record = json.loads(self.path.read_bytes())
            if record["format"] > FORMAT:
                raise self._refusal("was written by a later version of satreduct")
            if record.pop("checksum") != _digest(record):
                raise self._refusal("is damaged")
            if record["fingerprint"] != self.fingerprint:
                older = " (one from release 0.1.0 may need ", Option("use"), " or its old bins: see the changelog)"
                raise self._refusal("belongs to another table or question", *older)
            return self._state(record)
        except FileNotFoundError:
            return None
        except InputError:
            raise
        except OSError, ValueError, KeyError, TypeError, RecursionError:
            raise self._refusal("is damaged or is not a checkpoint") from None

    def offer(self, state: Callable[[], State], target: Target | None = None, *, now_or_never: bool = False) -> None:
        """Save if it is time to. The state must be true of the output as it stands."""
        if now_or_never or (now() >= self._due and (not self._saving or self._saving.done())):
            self.wait()
            began = now()
            self._saving = self._saver.submit(self._save, self._record(state()), target)
            self._due = now() + max(tuned.checkpoint_seconds, 100 * (now() - began))

    def wait(self) -> None:
        saving, self._saving = self._saving, None
        if saving:
            saving.result()

    def discard(self) -> None:
        self.wait()
        with writing(self.path):
            self.path.unlink(missing_ok=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._saver.shutdown()

    def _refusal(self, *reason: str | Option) -> InputError:
        path = names.quoted(str(self.path))
        return InputError(f"The checkpoint {path} ", *reason, "; name another file or delete it.")

    def _save(self, record: dict[str, Any], target: Target | None) -> None:
        with writing(self.path):
            if target:
                target.sync()
            with Target(self.path) as file:
                file.write(json.dumps(record | {"checksum": _digest(record)}).encode())
                file.sync()
                file.finish()

    def _record(self, state: State) -> dict[str, Any]:
        everything = (1 << self.attributes) - 1
        parts = [
            {
                "attributes": hex(part.attributes),
                "twins": list(map(hex, part.twins)),
                "cubes": [
                    [hex(forced), hex(everything & ~forced & ~allowed)] for forced, allowed in pairs_of(part.cubes)
                ],
                "sizes": sorted(part.tally.sizes.items()),
                "containing": [[a, sorted(sizes.items())] for a, sizes in part.tally.containing.items()],
            }
            for part in state.parts
        ]
        position = {"size": state.size, "order": state.order, "written": state.written, "output": state.output}
        return {"format": FORMAT, "fingerprint": self.fingerprint, "parts": parts} | position

    def _state(self, record: dict[str, Any]) -> State:
        everything = (1 << self.attributes) - 1
        parts = []
        for part in record["parts"]:
            bounds = [(int(forced, 16), int(barred, 16)) for forced, barred in part["cubes"]]
            cubes = cubes_of([(f, everything & ~f & ~barred) for f, barred in bounds], sets.words_for(self.attributes))
            tally = Tally(Counter(dict(part["sizes"])), {a: Counter(dict(sizes)) for a, sizes in part["containing"]})
            parts.append(Remainder(int(part["attributes"], 16), tuple(int(t, 16) for t in part["twins"]), cubes, tally))
        output = record["output"] and Mark(*record["output"])
        return State(parts, record["size"], record["order"], record["written"], output)


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
