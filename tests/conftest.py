import os
from pathlib import Path

import pytest
from hypothesis import settings

from satreduct import __main__
from satreduct.base.tunables import tuned

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _usual_tunables():
    """A test may call `tuned.change`, and the next one starts from the usual table."""
    with tuned.changed():
        yield


@pytest.fixture(scope="session")
def data():
    """The folder of public tables, hypergraphs and their known answers."""
    if not os.environ.get("SATREDUCT_DATA"):
        pytest.skip("needs public data: set SATREDUCT_DATA to its folder")
    return Path(os.environ["SATREDUCT_DATA"]).resolve()


@pytest.fixture
def run(capfd):
    """In this process, for speed: the status, standard output and standard error."""

    def call(*arguments):
        status = __main__._run(list(map(str, arguments)))
        return status, *capfd.readouterr()

    return call


@pytest.fixture
def table_file(tmp_path):
    """Writes rows that are parted by slashes to a file."""

    def write(rows, name="table.csv"):
        (tmp_path / name).write_text(rows.replace(" / ", "\n") + "\n", encoding="utf-8")
        return tmp_path / name

    return write
