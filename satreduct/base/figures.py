"""Rough figures for people to read."""

from decimal import Decimal


def rounded(count: int) -> str:
    """Three significant digits."""
    return f"{int(Decimal(f'{Decimal(count):.3g}')):,}" if count < 10**12 else f"{Decimal(count):.2e}"


def duration(seconds: float) -> str:
    for unit, length in ("years", 31_557_600), ("days", 86_400), ("hours", 3600), ("minutes", 60):
        if seconds >= 2 * length:
            return f"{rounded(int(seconds) // length)} {unit}"
    return f"{seconds:.0f} s" if seconds >= 1 else "under 1 s"


def volume(octets: int) -> str:
    for unit, length in ("TB", 10**12), ("GB", 10**9), ("MB", 10**6), ("kB", 10**3):
        if octets >= 2 * length:
            return f"{rounded(octets // length)} {unit}"
    return f"{octets} bytes"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def aligned(rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths, strict=False)).rstrip() for row in rows]
