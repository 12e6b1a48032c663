"""A command's help, with the shared options under a few headings."""

from typing import Any

from typer.core import TyperCommand

OWN = "Options"
HEADINGS = {
    "Which columns count": "decision ignore use labels transpose",
    "What a reduct must keep": "criterion epsilon missing tolerance radius dominance lower order",
    "Binning numbers": "discretize discretize_column cuts save_cuts",
    "Which reducts to give": "max_size include exclude at_most at_least costs default_cost max_cost",
    "Running": "time_limit memory jobs engine solver checkpoint scheduler",
    "Where the file is in doubt": "header sets delimiter encoding skip_rows sheet na spellings decimal dates",
}


class HeadedCommand(TyperCommand):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        heading_of = {name: heading for heading, names in HEADINGS.items() for name in names.split()}
        sections: dict[str, list[tuple[str, str]]] = {heading: [] for heading in ("Arguments", OWN, *HEADINGS)}
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                is_argument = parameter.param_type_name == "argument"
                sections["Arguments" if is_argument else heading_of.get(parameter.name or "", OWN)].append(record)
        for heading, records in sections.items():
            if records:
                with formatter.section(heading):
                    formatter.write_dl(records)
