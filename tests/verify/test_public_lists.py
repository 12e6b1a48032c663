import numpy as np
import pytest

import satreduct
from satreduct.base.clock import Clock
from satreduct.table.load import load
from satreduct.table.meaning import Meaning
from satreduct.verify.certificate import check_certificate, write_certificate
from satreduct.verify.complete import completeness
from satreduct.verify.verdicts import Verifier


@pytest.mark.parametrize(
    ("name", "missing", "count"),
    [("mushroom", "value", 292), ("mushroom", "any", 507), ("mushroom", "drop", 156), ("hepatitis", "any", 189)],
)
def test_reducts_are_certified_complete(data, tmp_path, name, missing, count):
    path = data / "tables" / f"{name}.csv"
    problem = satreduct.load(path, missing=missing)
    verifier = Verifier(load(path).data.under(missing), Meaning("positive", missing))
    verdicts = list(verifier.verdicts(np.concatenate(list(problem.reducts().batches())), Clock()))
    assert [verdict.verdict for verdict in verdicts] == ["reduct"] * count
    assert completeness(verifier, verdicts[1:], Clock())[0].missing == verdicts[0].attributes
    write_certificate(tmp_path, verifier, completeness(verifier, verdicts, Clock(), prove=True)[1], Clock())
    assert check_certificate(tmp_path, verifier, Clock()).valid
