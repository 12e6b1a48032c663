"""The report's figures against brute force, and its page as a reader gets it."""

import io
import subprocess
import sys
import tracemalloc
from collections import Counter
from itertools import chain
from random import Random

import naive
import numpy as np
import pytest
from asking import hard_family
from report.pages import Page

import satreduct
from satreduct.base import clock, names, sets
from satreduct.base.tunables import tuned
from satreduct.errors import LimitError
from satreduct.solve.request import Request
from satreduct.solve.stream import Stream
from satreduct.solve.tables import TableSource

matplotlib = pytest.importorskip("matplotlib")

from satreduct.report import census, fonts, gathering, parts, swaps  # noqa: E402

T = "a,b,c,d / 0,0,0,n / 1,1,0,y / 0,1,1,y"
AWKWARD = ["$x^2$", r"$\frac{$", "<script>alert(1)</script>", '"a,b" & {c}', "=1+1", "体温", "bell\a\u202e", "{{ 7 }}"]


def use_up(timer, monkeypatch):
    stopwatch = clock._local.stopwatch
    monkeypatch.setattr(stopwatch, "lost", stopwatch.lost - timer.seconds_left - 1e-6)


@pytest.fixture
def short_listing(monkeypatch):
    """The listing's time passes as soon as it has given a batch."""
    batches = Stream.flow

    def stream(self):
        for batch in batches(self):
            yield batch
            use_up(self.source.clock, monkeypatch)

    monkeypatch.setattr(Stream, "flow", stream)


@pytest.mark.parametrize("seed", range(36))
def test_figures_match_brute_force(seed):
    random = Random(seed)
    letters = "abcdefgh"
    family = [random.sample(letters, random.randint(1 + seed % 2, 4)) for _ in range(random.randint(3, 8))]
    problem = satreduct.Problem.from_sets(family)
    costs = {name: random.randint(1, 3) if seed % 3 else 1 for name in problem.attributes}
    ceiling, barred = random.choice([7, 100]), random.sample(problem.attributes, seed % 4 == 0)
    everything = naive.hitting_sets(family)
    priced = {reduct: sum(map(costs.get, reduct)) for reduct in everything if reduct.isdisjoint(barred)}
    reducts = {reduct for reduct, cost in priced.items() if cost <= ceiling}

    report = problem.report(costs=costs, max_cost=ceiling, exclude=barred)

    assert (report.complete, report.count, report.sizes) == (True, len(reducts), Counter(map(len, reducts)))
    assert report.by_attribute == {name: sum(name in reduct for reduct in reducts) for name in problem.attributes}
    assert set(report.core) == frozenset.intersection(*everything)
    cheapest = {reduct for reduct in reducts if priced[reduct] == min(priced.values())}
    assert report.best_count == len(cheapest)
    assert len({frozenset(verdict.attributes) for verdict in report.best} & cheapest) == min(10, len(cheapest))
    assert report.stand_ins.keys() == set(chain(*reducts)) - set(report.core)
    for name, entry in report.stand_ins.items():
        holding = [reduct for reduct in reducts if name in reduct]
        swaps = Counter(b for reduct in holding for b in set(letters) - reduct if reduct - {name} | {b} in reducts)
        assert (entry.reducts, entry.swaps) == (len(holding), swaps)


def test_stand_ins_across_words():
    family = [range(130), [1, 64, 65], [2, 65, 129]]
    report = satreduct.Problem.from_sets(family).report()
    assert report.stand_ins["64"].swaps == {"1": 2}
    assert report.twins == [("1", "64"), ("2", "129")]


@pytest.mark.parametrize("attributes", [5, 64, 200])
def test_census_does_not_depend_on_batches(attributes):
    flags = np.random.default_rng(1).random((5000, attributes)) < np.linspace(0, 1, attributes)
    whole, cut = (census.census(np.array_split(sets.pack(flags), pieces), attributes) for pieces in (1, 37))
    assert whole.occurrences == cut.occurrences == flags.sum(axis=0).tolist()
    assert whole.sizes == cut.sizes == Counter(flags.sum(axis=1).tolist())
    assert np.array_equal(whole.sample, cut.sample)


def test_sample_is_uniform_and_memory_bounded():
    numbered = (np.arange(at, at + 10_000, dtype=np.uint64)[:, None] for at in range(0, 2_000_000, 10_000))
    tracemalloc.start()
    sample = census.census(numbered, 64).sample.ravel()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2_000_000
    assert len(set(sample.tolist())) == tuned.swap_sample
    assert all(200 < count < 300 for count in np.histogram(sample[:1000], 4, (0, 2_000_000))[0])


def test_page_of_a_table(command, table_file):
    status, read, err = command(table_file(T))
    assert (status, err.splitlines()[-1]) == (0, "2 reducts; best: size 1, proved optimal; complete")
    assert "Reducts of table.csv" in read["header"]
    assert "Row b d 1 (line 2) 0 n 2 (line 3) 1 y" in read["best"]
    assert "The core is empty" in read["core"]
    assert "1 1 50% 2 1 50%" in read["sizes"]
    assert "matrix-core reduct 1 (optimal) b" in read["heuristics"]
    assert "delimiter comma" in read["reading"]
    assert "partial" not in (read["header"] + read["sizes"]).lower()


@pytest.mark.usefixtures("no_plots")
@pytest.mark.parametrize(
    ("rows", "options", "section", "words"),
    [
        ("a,b,d / 0,0,n / 1,1,y", "", "stand-ins", "Twins a b Stand-ins Counted over every reduct"),
        ("a,b,c,d / 0,0,0,n / 1,0,0,y / 0,1,1,y", "", "core", "The core a Every reduct"),
        ("a,b,d / 0,0,y / 1,1,y", "", "best", "the empty set No attribute is needed"),
        ("a,d / 0,x / 0,y / 1,x / 1,y", "", "reading", "The positive region is empty"),
        ("a,d / 0,x / 0,y / 1,x", "", "consistency", "2 of 3 rows match a row with another decision"),
        ("a,d / 0,x / 0,y / 1,x / 1,y", "--criterion pairwise", "core", "The core a Every"),
        ("a,b,d / ?,0,n / 1,1,y", "--missing any", "core", "The core b Every"),
        ("a,b,d / ?,0,n / 1,?,y / 1,1,y", "--missing drop", "reading", "2 rows left out"),
        ("a,b,d / 0,1,? / 0,0,n / 1,0,y", "", "best", "Row a d 2 (line 3) 0 n 3 (line 4) 1 y"),
        ("id,a,b,d / 1,0,0,n / 2,0,1,y / 3,1,0,y / 4,1,1,n", "", "reading", "row labels"),
        ("a,b / x,p / x,p / y,p", "--criterion keys --header", "consistency", "2 of 3 rows match another row"),
        (T, "--exclude a,b", "best", "No reduct passes the filters"),
        (T, "--include a --at-least 1:b,c --max-size 2", "header", "2 attributes; all of {a}; at least 1 of {b, c}"),
        ("0 1", "--sets", "best", "0 set 1: 0 1"),
    ],
)
def test_cases(command, table_file, rows, options, section, words):
    status, read, _ = command(table_file(rows), *options.split())
    assert status == 0
    assert words in read[section]


@pytest.mark.parametrize(("family", "words"), [([[], [1]], "There is no reduct"), ([], "the empty set No attribute")])
def test_families_with_nothing_to_hit(family, words):
    assert words in Page(satreduct.Problem.from_sets(family).report().html())["best"]


@pytest.mark.usefixtures("no_plots")
def test_cheapest_tests_from_a_workbook(command, table_file, tmp_path):
    book = pytest.importorskip("openpyxl").Workbook()
    book.active.append(["Ward 3"])
    book.active.append(["patient", "scan", "fever", "cough", "ill"])
    for at in range(40):
        fever, cough = at % 2, at // 2 % 2
        ill = fever and cough
        book.active.append([f"p{at}", 5 * ill + at / 100, 36.5 + 3 * fever + at / 100, "ny"[cough], "ny"[ill]])
    book.save(tmp_path / "ward.xlsx")
    costs = table_file("scan,100 / fever,0.5 / cough,2", "costs.csv")
    options = "--ignore", "patient", "--discretize", "mdl", "--costs", costs
    status, read, _ = command(tmp_path / "ward.xlsx", *options)
    assert status == 0
    assert read["best"].startswith("The cheapest reducts 1 reduct has cost 2.5, and it is proved")
    assert "matrix-core reduct 100 (+97.5) scan" in read["heuristics"]
    assert "ignored patient" in read["reading"]


def test_names_stay_text_and_nothing_is_loaded():
    long = [f"{'long ' * 40}{at}{' word' * 40}" for at in range(2)]
    columns = [*AWKWARD, *long, "<b>&amp;"]
    problem = satreduct.Problem.from_arrays([["<i>"] * 11, ["</td>"] * 11], ["<img src=x>", "y"], names=columns)
    before = dict(matplotlib.rcParams)
    report = problem.report(title="</title><iframe>")
    html = report.html()
    read = Page(html)
    assert dict(matplotlib.rcParams) == before
    for name in columns:
        assert names.shown(name) in read["stand-ins"]
    assert {"$x^2$", names.shown(r"$\frac{$"), "体温", "<b>&amp;"} <= set(read.labels)
    assert max(map(len, read.labels)) < 40
    assert len({label for label in read.labels if label.startswith("long")}) == 2
    assert not {"script", "img", "image", "iframe", "link", "i"} & {tag for tag, _ in read.tags}
    links = [value for _, given in read.tags for key, value in given.items() if key.endswith(("href", "src"))]
    assert all(link.startswith("#") for link in links)
    assert html.count("url(") == html.count("url(#")
    assert not {"\a", "\u202e"} & set(html)
    assert Page(report._repr_html_()).tags[0][1]["srcdoc"] == html


@pytest.mark.filterwarnings("error")
def test_figures_draw_any_name_without_a_font_for_it(monkeypatch):
    monkeypatch.setattr(fonts, "_family_with", lambda _: None)
    figures = satreduct.Problem.from_sets([AWKWARD]).report().figures()
    assert list(figures) == ["sizes", "attributes", "stand-ins"]
    figures["attributes"].savefig(io.BytesIO(), format="png")
    assert r"\u4f53\u6e29" in [label.get_text() for label in figures["attributes"].axes[0].get_yticklabels()]


def test_figures_use_an_installed_font_that_has_the_character():
    lettering = fonts.by_matplotlib("\U0001d49c")  # in STIX, which comes with Matplotlib, and not in DejaVu Sans
    assert lettering["text"] == "\U0001d49c"
    assert len(lettering["fontfamily"]) == len(matplotlib.rcParams["font.family"]) + 1


def test_plots_show_the_figures():
    figures = satreduct.Problem.from_sets(["ab", "ac", "bcd"]).report().figures()  # {a, b}, {a, c}, {a, d}, {b, c}
    assert [bar.get_height() for bar in figures["sizes"].axes[0].patches] == [1]
    assert [bar.get_width() for bar in figures["attributes"].axes[0].patches] == [0.75, 0.5, 0.5, 0.25]
    [axes] = figures["stand-ins"].axes
    order = [label.get_text() for label in axes.get_yticklabels()]
    shares = axes.collections[0].get_array()
    assert (shares[order.index("d"), order.index("b")], shares[order.index("b"), order.index("d")]) == (1, 0.5)


@pytest.mark.usefixtures("short_listing")
def test_stopped_listing_is_marked_and_still_written(command, table_file):
    endless = table_file(" / ".join(" ".join(map(str, one)) for one in hard_family(Random(0), 60, 300, 10)), "big.dat")
    status, read, err = command(endless, "--sets", "--time-limit", 4)
    assert status == 3
    assert "PARTIAL (stopped: listing" in err
    assert "This report is partial" in read["header"]
    assert "Give more with --time-limit" in read["header"]
    assert "There are at least" in read["sizes"]
    assert (read.labels, read["attributes"]) == ([], "")


@pytest.mark.usefixtures("short_listing")
def test_a_stopped_listing_gives_no_figures_by_attribute(monkeypatch):
    monkeypatch.setattr(gathering, "METHODS", ())
    report = satreduct.Problem.from_sets(hard_family(Random(0), 60, 300, 10)).report(time_limit=2)
    assert report.count
    assert (report.exact, report.by_attribute, report.stand_ins, report.figures()) == (False, {}, {}, {})
    assert "reducts" not in report.to_frame()
    assert "Give more with time_limit" in Page(report.html())["header"]


@pytest.mark.usefixtures("short_listing")
def test_too_many_to_list_are_still_counted(monkeypatch):
    monkeypatch.setattr(gathering, "METHODS", ())
    report = satreduct.Problem.from_sets([[at, at + 100] for at in range(100)]).report()
    assert "listing" in report.stopped
    assert (report.exact, report.sizes, report.by_attribute["7"]) == (True, {100: 2**100}, 2**99)
    assert list(report.figures()) == ["sizes", "attributes"]


@pytest.mark.usefixtures("no_plots")
@pytest.mark.parametrize(
    ("owner", "slow", "stopped", "section"),
    [
        (gathering.info, "region", ["consistency"], "consistency"),
        (gathering, "importance", ["importance"], "importance"),
        (TableSource, "clauses", ["listing", "minimum"], "sizes"),
        (TableSource, "core", ["core"], "core"),
        (TableSource, "minimise", ["minimum"], "best"),
        (swaps, "by_clauses", ["stand-ins"], "stand-ins"),
        (gathering, "heuristic", list(gathering.METHODS), "heuristics"),
    ],
)
def test_a_slow_part_starves_no_other(monkeypatch, table_file, owner, slow, stopped, section):
    def use_up_the_time(*arguments, **_):
        given = [one.start() if isinstance(one, Request) else getattr(one, "clock", one) for one in arguments]
        [timer] = (one for one in given if isinstance(one, clock.Clock))
        use_up(timer, monkeypatch)
        timer.check()

    monkeypatch.setattr(owner, slow, use_up_the_time)
    began = clock.now()
    monkeypatch.setattr(gathering.Gathering, "_glances", lambda *_: None)  # stability would meet the same slow step
    report = satreduct.load(table_file(T), criterion="positive").report()
    assert clock.now() - began < gathering.TIME_LIMIT
    assert list(report.stopped) == stopped
    assert parts.OUT_OF_TIME in Page(report.html())[section]


@pytest.mark.usefixtures("no_plots")
def test_a_size_limit_stops_only_its_part(monkeypatch, table_file):
    def refuse(*_):
        raise LimitError("Too large.")

    monkeypatch.setattr(swaps, "by_clauses", refuse)
    report = satreduct.load(table_file(T)).report()
    assert (report.stopped, report.count) == ({"stand-ins": "Too large."}, 2)


def test_bad_input_is_one_sentence(command, table_file, tmp_path, monkeypatch):
    table = table_file(T)
    for options, words in [
        (["-o", tmp_path / "nowhere" / "page.html"], "Cannot write"),
        (["-o", table], "would overwrite"),
        (["--include", "z"], "There is no attribute"),
        (["--time-limit", 0], "positive number"),
        (["--epsilon", 0.1, "--engine", "tree"], "needs clauses"),
        (["-o", "-", "--json"], "cannot both"),
    ]:
        status, _, err = command(table, *options)
        assert (status, err.count("\n"), words in err) == (2, 1, True)
    for module in [name for name in sys.modules if name.startswith(("satreduct.report", "matplotlib"))]:
        monkeypatch.delitem(sys.modules, module)
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert 'pip install ".[report]"' in command(table)[2]
    assert list(tmp_path.iterdir()) == [table]


def test_imports_are_late_and_leave_pyplot_alone():
    script = """if True:
        import sys, satreduct.cli.app
        problem = satreduct.Problem.from_sets(["a"])
        assert not [name for name in sys.modules if name.startswith(("matplotlib", "jinja2", "satreduct.report"))]
        problem.report().html()
        assert "matplotlib.pyplot" not in sys.modules
    """
    subprocess.run([sys.executable, "-c", script], check=True)
