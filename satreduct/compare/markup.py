"""Tables as Markdown, LaTeX and CSV, in which a name stays text whatever its characters."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from satreduct.base.names import printable
from satreduct.table.cells import csv_cell, csv_line

LATEX_ROWS = 36  # fit a page, with a caption

_PREAMBLE = r"""\documentclass{article}
\usepackage[T1]{fontenc}
\IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}
\usepackage{graphicx}
\addtolength{\textwidth}{3cm}\addtolength{\oddsidemargin}{-1.5cm}
\setlength{\belowcaptionskip}{6pt}
"""
_FIT = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}"
_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "±": r"$\pm$"}
_LATEX |= {sign: f"\\{sign}" for sign in "&%$#_{}"} | {"`": r"\textasciigrave{}", "'": r"\textquotesingle{}"}
_LATEX |= {sign: f"{{{sign}}}" for sign in "[]*"}  # after a line's end they would be its options


class Sheet(NamedTuple):
    """All of it is plain text, or numbers."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    caption: str = ""


def plain(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}" if value >= 0.01 else f"{value:.4f}"
    return f"{value:,}" if isinstance(value, int) else printable(" ".join(str(value).split()))


def _numeric_columns(rows: Sequence[Sequence[object]]) -> list[bool]:
    number = re.compile(r"[-+]?[\d,.]+%?( (of|to|±) [\d,.]+)?( [ri?])*")
    return [any(number.fullmatch(plain(value)) for value in column) for column in zip(*rows, strict=True)]


def markdown(value: object) -> str:
    """Safe from being read as Markdown, HTML, mathematics or an address."""
    return re.sub(r"[\\`*_\[\]<>|$&~@]|:(?=//)|(?<=www)\.", r"\\\g<0>", plain(value))


def markdown_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    """The header is Markdown already."""
    lines = [f"| {' | '.join(line)} |" for line in [header, *(map(markdown, row) for row in rows)]]
    lines.insert(1, "|" + "".join("--:|" if right else "---|" for right in _numeric_columns(rows)))
    return "\n".join(lines)


def markdown_section(sheet: Sheet) -> str:
    table = markdown_table(list(map(markdown, sheet.header)), sheet.rows)
    return "\n\n".join(filter(None, [f"### {markdown(sheet.title)}", table, markdown(sheet.caption)]))


def latex(value: object) -> str:
    escaped = "".join(_LATEX.get(character, character) for character in plain(value))
    return re.sub(r"([-,<>])(?=\1)", r"\1{}", escaped)  # which would join into dashes and quotes


def latex_document(sheets: Iterable[Sheet], picture: str, caption: str, closing: str) -> str:
    """It needs only LaTeX's required packages. Each table is a float that can be pasted into a paper."""
    blocks = [_latex_table(sheet, start) for sheet in sheets for start in range(0, len(sheet.rows), LATEX_ROWS)]
    graphic = rf"\includegraphics[width=\linewidth,height=0.85\textheight,keepaspectratio]{{{picture}}}"
    figure = rf"\begin{{figure}}[htbp]\centering{graphic}\caption{{{latex(caption)}}}\end{{figure}}"
    body = "\n\n".join([latex(closing), *blocks, rf"\IfFileExists{{{picture}}}{{{figure}}}{{}}"])
    stand_ins = "".join(map(_stand_in, sorted(character for character in set(body) if not character.isascii())))
    return f"{_PREAMBLE}{stand_ins}\\begin{{document}}\n\n{body}\n\n\\end{{document}}\n"


def _stand_in(character: str) -> str:
    """pdfLaTeX stops at a character that it has no glyph for, so it is told to print the number."""
    code, unknown = f"{ord(character):04X}", rf"\ifcsname u8:\detokenize{{{character}}}\endcsname\else"
    declared = rf"\DeclareUnicodeCharacter{{{code}}}{{[U+{code}]}}"
    return rf"\ifdefined\DeclareUnicodeCharacter{unknown}{declared}\fi\fi" + "\n"


def _latex_table(sheet: Sheet, start: int) -> str:
    def line(cells: Iterable[object]) -> str:
        return " & ".join(map(latex, cells)) + r" \\"

    alignment = "".join("r" if right else "l" for right in _numeric_columns(sheet.rows))
    caption = f"{sheet.title}, continued." if start else f"{sheet.title}. {sheet.caption}"
    lines = [r"\begin{table}[htbp]\centering", rf"\caption{{{latex(caption)}}}", f"{_FIT}{{%"]
    lines += [rf"\begin{{tabular}}{{{alignment}}}", r"\hline", line(sheet.header), r"\hline"]
    lines += map(line, sheet.rows[start : start + LATEX_ROWS])
    return "\n".join([*lines, r"\hline", r"\end{tabular}}", r"\end{table}"])


def csv_text(records: Sequence[Mapping[str, Any]]) -> str:
    """A column for every key, empty where a record lacks it."""

    def cell(value: object) -> str:
        return (
            ""
            if value is None or value == ""
            else str(value)
            if isinstance(value, int | float)
            else csv_cell(str(value))
        )

    columns = list(dict.fromkeys(column for record in records for column in record))
    lines = (",".join(cell(record.get(column)) for column in columns) + "\n" for record in records)
    return csv_line(columns) + "".join(lines)
