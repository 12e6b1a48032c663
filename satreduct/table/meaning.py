"""What "sufficient" means for a table, as plain data. The engines and the verifier each act on it in their own way."""

from dataclasses import dataclass
from fractions import Fraction

from satreduct.table.model import MissingRule


@dataclass(frozen=True)
class Meaning:
    criterion: str = "positive"
    missing: MissingRule = "value"
    epsilon: Fraction = Fraction(0)
