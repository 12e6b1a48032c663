"""The tables that people read, each with a caption that says what it covers."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from statistics import fmean

from satreduct.base.figures import counted
from satreduct.base.names import listed
from satreduct.compare.accuracy import CLASSIFIERS
from satreduct.compare.markup import Sheet, plain
from satreduct.compare.methods import EVERYTHING, MINIMUM
from satreduct.compare.ranking import MeanRanks
from satreduct.compare.scores import VERDICTS, Board, Score, Spread

WORDS = {"size": "size", "accuracy": "accuracy", "seconds": "time"}
MARKS = {"redundant": " r", "insufficient": " i"}


def summary(board: Board) -> Sheet:
    sized, scored = board.common(), board.common("accuracy")
    proved = [table for table in sized if board.optimum(table).proved]

    def mean(method: str, figure: str, tables: list[str], factor: int = 1) -> float | None:
        if not tables or method not in board.entrants(figure):
            return None
        return factor * fmean(board.score(table, method).mean(figure) for table in tables)

    def row(method: str) -> list[object]:
        verdicts = [board.score(table, method).verdicts for table in board.tables]
        lacking = any(board.score(table, method).verdicts["insufficient"] for table in sized)
        size, accuracy = mean(method, "size", sized), mean(method, "accuracy", scored, 100)
        sufficient = {table: board.score(table, method).sufficient_sizes() for table in proved}
        runs = sum(len(board.score(table, method).trials) for table in proved)
        hits = sum(sizes.count(board.optimum(table).lower) for table, sizes in sufficient.items())
        return [
            method,
            f"{len(board.answered(method))} of {len(board.tables)}",
            *(sum(counts[verdict] for counts in verdicts) for verdict in VERDICTS),
            "" if size is None else f"{size:.2f}" + MARKS["insufficient"] * lacking,
            f"{hits} of {runs}" if size is not None and runs else "",
            "" if accuracy is None else f"{accuracy:.1f}",
            mean(method, "seconds", sized) or "",
        ]

    header = ["Method", "Tables answered", "Reduct", "Redundant", "Insufficient"]
    header += ["Mean size", "Optimal", "Accuracy (%)", "Seconds"]
    rows = list(map(row, board.methods))
    caption = f"Verdicts count all runs. Means cover {_coverage(board, 'size')}."
    if scored and scored != sized:
        caption += f" The accuracy covers {_coverage(board, 'accuracy')}."
    if proved:
        best = fmean(board.optimum(table).lower for table in proved)
        where = "all of them" if proved == sized else f"{len(proved)} of them"
        caption += (
            f" The optimum is proved on {where}, with a mean of {best:.2f}; Optimal counts the runs that reach it."
        )
    if any(str(each[5]).endswith(MARKS["insufficient"]) for each in rows):
        caption += " An i marks a mean that includes insufficient sets."
    filled = [at for at in range(len(header)) if any(each[at] != "" for each in rows)]
    return Sheet("Summary", [header[at] for at in filled], [[each[at] for at in filled] for each in rows], caption)


def _coverage(board: Board, figure: str) -> str:
    common = board.common(figure)
    absent = [method for method in board.methods if method not in board.entrants(figure)]
    who = f"every method but {listed(absent)}" if absent else "every method"
    if common == board.tables:
        return f"{'the one table' if len(common) == 1 else f'all {len(common)} tables'}, which {who} answered"
    if not common:
        return "no table, since there is none that every method answered"
    others = [table for table in board.tables if table not in common]
    return f"only the {len(common)} of {len(board.tables)} tables that {who} answered, so not {listed(others)}"


def _by_table(
    board: Board, cell: Callable[[Score], str | None], *fronts: Callable[[str], object]
) -> list[list[object]]:
    """A method without a cell shows why."""

    def shown(score: Score) -> str:
        return cell(score) or ("" if score.status == "ok" else score.status)

    return [
        [table, *(front(table) for front in fronts), *(shown(board.score(table, name)) for name in board.methods)]
        for table in board.tables
    ]


def _spread(spread: Spread | None, form: Callable[[float], str]) -> str | None:
    return None if spread is None else " ± ".join(form(part) for part in spread if part is not None)


def _repeats(board: Board) -> str:
    seeds = sorted({trial.seed for trial in board.trials if trial.method != MINIMUM})
    return f"Mean ± standard deviation over seeds {seeds[0]} to {seeds[-1]}. " if len(seeds) > 1 else ""


def sizes(board: Board) -> Sheet:
    def cell(score: Score) -> str | None:
        size = _spread(score.spread("size"), ("{:.1f}" if len(score.trials) > 1 else "{:.0f}").format)
        return size and size + "".join(mark for verdict, mark in MARKS.items() if score.verdicts[verdict])

    rows = _by_table(board, cell, lambda table: str(board.optimum(table)))
    caption = f"{_repeats(board)}An r marks a redundant set, and an i an insufficient one"
    caption += ", in any run." if _repeats(board) else "."
    if not all(board.optimum(table).proved for table in board.tables):
        caption += " A range holds an optimum that was not proved within the limits."
    return Sheet("Sizes", ["Table", "Optimum", *board.methods], rows, caption)


def verdicts(board: Board) -> Sheet:
    def cell(score: Score) -> str | None:
        if not score.spread("size"):
            return None
        counts = score.verdicts
        words = ", ".join(f"{counts[each]} " * (len(counts) > 1) + each for each in VERDICTS if counts[each])
        quality = score.spread("quality")
        return f"{words} ({int(1000 * quality.mean + 1e-6) / 10}%)" if quality and quality.mean < 1 else words

    caption = "By the verifier. In brackets is the mean quality under the criterion, where that is below 100%."
    return Sheet("Verdicts", ["Table", *board.methods], _by_table(board, cell), caption)


def accuracies(board: Board, folds: int, classifier: str) -> Sheet:
    def percent(spread: Spread | None) -> str | None:
        return _spread(spread, lambda share: f"{100 * share:.1f}")

    def everything(table: str) -> str:
        return percent(board.baseline(table)) or board.score(table, EVERYTHING).status

    rows = _by_table(board, lambda score: percent(score.spread("accuracy")), everything)
    caption = (
        f"{_repeats(board)}In each of {folds} stratified folds, binning and selection see only the training rows, "
        f"and {CLASSIFIERS[classifier]}."
    )
    return Sheet("Held-out accuracy (%)", ["Table", "All attributes", *board.methods], rows, caption)


def times(board: Board) -> Sheet:
    rows = _by_table(board, lambda score: _spread(score.spread("seconds"), plain))
    caption = f"{_repeats(board)}Of one call on the whole table, without reading and verifying."
    return Sheet("Seconds", ["Table", *board.methods], rows, caption)


def _p(value: float) -> str:
    return f"{value:.3f}" if value >= 0.001 else f"{value:.1e}"


def ranks(board: Board, rankings: Mapping[str, MeanRanks]) -> Sheet:
    def column(ranking: MeanRanks) -> list[object]:
        cells: list[object] = [
            f"{ranking.mean_ranks[name]:.2f}" if name in ranking.mean_ranks else "" for name in board.methods
        ]
        if ranking.friedman is None or ranking.p_value is None:
            return [*cells, len(ranking.tables), "", ""]
        return [*cells, len(ranking.tables), f"{ranking.friedman:.2f}", _p(ranking.p_value)]

    labels = [*board.methods, "Tables", "Friedman statistic", "Friedman p-value"]
    rows = [row for row in zip(labels, *map(column, rankings.values()), strict=True) if any(row[1:])]
    caption = "Rank 1 is best, and ties share their ranks. An insufficient set counts as larger than all attributes. "
    caption += f"The ranks cover {_coverage(board, 'size')}."
    if "accuracy" in rankings and board.common("accuracy") != board.common():
        caption += f" Those by accuracy cover {_coverage(board, 'accuracy')}."
    if any(ranking.friedman is None for ranking in rankings.values()):
        caption += " The Friedman test takes three methods and two tables."
    return Sheet("Mean ranks", ["Method", *(f"By {WORDS[figure]}" for figure in rankings)], rows, caption)


def pairs(rankings: Mapping[str, MeanRanks]) -> Sheet:
    by_figure = [{pair[:2]: pair for pair in ranking.pairs} for ranking in rankings.values()]

    def cells(key: tuple[str, str]) -> Iterator[str]:
        for tested in by_figure:
            pair = tested.get(key)
            yield from (f"{pair.wins}/{pair.ties}/{pair.losses}", _p(pair.holm_p_value)) if pair else ("", "")

    header = [heading for figure in rankings for heading in (WORDS[figure].capitalize(), "p-value")]
    rows = [[*key, *cells(key)] for key in dict.fromkeys(key for tested in by_figure for key in tested)]
    caption = (
        "The tables on which the first method wins/ties/loses, and the two-sided Wilcoxon signed-rank test, with "
        f"ties kept and the Holm correction for {counted(len(rows), 'pair')}."
    )
    return Sheet("Pairs", ["First", "Second", *header], rows, caption)


def faults(board: Board, left_out: Iterable[tuple[str, str, str]]) -> Sheet:
    """`left_out` has the table, the method and the reason."""
    rows = [(table, method, "left out", why) for table, method, why in left_out]
    for trial in board.trials:
        if not trial.ok and (trial.note or trial.method == MINIMUM or "size" in trial.figures):
            in_a_fold = " in a fold" * (trial.method != MINIMUM and "size" in trial.figures)
            rows.append((trial.table, trial.method, trial.status + in_a_fold, trial.note))
    return Sheet("Left out or gone wrong", ["Table", "Method", "Outcome", "Why"], list(dict.fromkeys(rows)))
