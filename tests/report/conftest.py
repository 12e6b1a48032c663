import pytest
from report.pages import Page

from satreduct import __main__
from satreduct.base.tunables import tuned


@pytest.fixture(autouse=True)
def _rough_importance():
    with tuned.changed(importance_work=100_000_000, least_orders=64):
        yield


@pytest.fixture
def no_plots(monkeypatch):
    """Drawing takes most of a small report's time."""
    monkeypatch.setattr("satreduct.report.page.plots", lambda *_: {})


@pytest.fixture
def command(tmp_path, capfd):
    def call(*arguments):
        status = __main__._run(["report", "-o", str(tmp_path / "page.html"), *map(str, arguments)])
        written = Page((tmp_path / "page.html").read_text(encoding="utf-8")) if status in (0, 3) else None
        return status, written, capfd.readouterr().err

    return call
