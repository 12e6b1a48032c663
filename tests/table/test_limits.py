import gzip
import subprocess
import sys
import zipfile

import pytest

from satreduct.errors import LimitError
from satreduct.table import limits

TABLE = "a,b,d / 0,0,n / 1,1,y / 2,0,y"

UNDER_A_CAP = """
import resource, sys
import pyarrow
from satreduct.errors import LimitError
from satreduct.table.load import load

in_use = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (in_use + (400 << 20),) * 2)
try:
    load(sys.argv[1])
except LimitError as error:
    print(error)
"""


@pytest.mark.parametrize(
    ("limit", "content", "options"),
    [
        ("BYTES", TABLE, {}),
        ("ROWS", TABLE, {}),
        ("COLUMNS", TABLE, {}),
        ("CELLS", TABLE, {}),
        ("SPELLINGS", TABLE, {}),
        ("CLASS_COUNTS", TABLE, {"discretize": "mdl"}),
        ("COLUMNS", "p hs 3 0", {}),
        ("FAMILY_BYTES", "1 2", {"sets": True}),
    ],
)
def test_each_limit_says_what_to_try(read, monkeypatch, limit, content, options):
    lowered = getattr(limits, limit)._replace(most=2)
    monkeypatch.setattr(limits, limit, lowered)
    with pytest.raises(LimitError, match=f"more than 2 {lowered.unit}; {lowered.advice}"):
        read(content, **options)


def write_gzip(path):
    path.write_bytes(gzip.compress(bytes(1 << 24)) * 200)


def write_workbook(path):
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("content.xml", "w") as member,
    ):
        for _ in range(33):
            member.write(bytes(1 << 24))


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")
@pytest.mark.parametrize("write", [write_gzip, write_workbook])
def test_what_unpacks_too_far_is_refused_under_a_memory_cap(tmp_path, write):
    write(tmp_path / "small")
    assert "when unpacked" in subprocess.check_output(
        [sys.executable, "-c", UNDER_A_CAP, tmp_path / "small"], text=True
    )
