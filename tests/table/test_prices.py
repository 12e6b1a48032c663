from decimal import Decimal

import openpyxl
import pytest

from satreduct.errors import InputError
from satreduct.table.prices import read_costs


@pytest.fixture
def costs(tmp_path):
    def costs(content, attributes=("a", "b"), **options):
        (tmp_path / "costs").write_text(content.replace(" / ", "\n"), encoding="utf-8")
        found = read_costs(tmp_path / "costs", attributes, ["id"], **options)
        return {name: Decimal(cost) for name, cost in found.items()}

    return costs


@pytest.mark.parametrize(
    "content",
    [
        "a,0 / b,2.5",
        "a 0 / b   2.5",
        "a;0 / b;2,5",
        "a 0 / b 2,5",
        'a,0 / b,"2,5"',
        "a: $0 / b: $2.50",
        "a = 0 / b = 2.5",
        "a;0 € / b;2,5 €",
        "a 0 EUR / b EUR 2.5",
        '\ufeff"a", 0 / "b", 25e-1',
        "sep=; / a;0 / b;2.5",
        "Prices /  / Name\tCost / a\t0\t / b\t2.50\t",
        "Prices 2026 / Name Cost / a 0 / b 2.5",
        'name,cost,note / a,0 / b,2.5,"sent out, 8 h" / id,9,',
        "a,0 / b,2.5,sent out; slow: a week",
        "Cost,Test / 0,a / 2.5,b",
        "id,cost / a,0 / b,2.5",
        ",0 / a,0 / b,2.5",
        ",test,days,Price (EUR) / 0,a,3,0 / 1,b,7,2.5",
        '"x" / "a" 0 / "b" 2.5',
    ],
)
def test_as_people_write_them(costs, content):
    assert costs(content) == {"a": 0, "b": 2.5}


@pytest.mark.parametrize("content", ['"Blood pressure, mm",3', "Blood pressure, mm 3", "Blood pressure, mm: 3"])
def test_a_name_of_several_words(costs, content):
    assert costs(content, ["Blood pressure, mm"]) == {"Blood pressure, mm": 3}


def test_thousands(costs):
    assert costs('a,"$1,200" / b,$2.50') == {"a": 1200, "b": 2.5}
    assert costs("a;1.200,5 / b;2,500") == {"a": 1200.5, "b": 2.5}


def test_an_attribute_that_is_left_out_is_named(costs):
    with pytest.raises(InputError, match=r"No cost is given for a; .* default_cost"):
        costs("b,2", default_cost=None)
    assert costs("b,2", default_cost=0) == {"b": 2}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("b,cheap", "Line 1, .* is not a name and one number"),
        ("b,2,5", "Line 1, .* is not a name and one number"),
        ("name,cost / b,2,5", "Line 2, .* is not a name and one number"),
        ("b,2,days,5", "not a name and one number"),
        ("b,2,EUR 5", "not a name and one number"),
        ("a 1 / b XYZ 5", "Line 2"),
        ("bb,2", 'Line 1: There is no attribute "bb"; did you mean "b"'),
        ("bb 2026 / a 1", 'no attribute "bb"'),
        ("b,1 / b,2", "a second time"),
        ("b;1,000", "two readings"),
        ("a;2,5 / b;1.200", "Line 2: .* two readings"),
        ("a,$1 / b,€2", "mixes"),
        ("a,1,USD / b,2,EUR", "mixes"),
        ('a,1 / "b,2', "costs: Line 2 opens a quote"),
        ("", "No line has"),
    ],
)
def test_refusals(costs, content, message):
    with pytest.raises(InputError, match=message):
        costs(content, default_cost=1)


def test_the_one_sheet_that_prices_attributes(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "book.xlsx"

    def add(name, *rows):
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        book.save(path)

    add("Table", ["a", "b", "d"], ["b", 1, "n"], ["x", 0, "y"])
    add("Costs", ["Prices"], [None, "a", 0.1 + 0.7], [None, "b", "€2"])
    assert read_costs(path, ["a", "b"]) == {"a": "0.8", "b": "2"}
    add("Last year", ["a", 1])
    with pytest.raises(InputError, match="sheets Costs, Last year"):
        read_costs(path, ["a", "b"])


@pytest.mark.parametrize("content", ["a, / b,2", "b,2 / a", "name,cost / b,2 / a,", "b;2 / a;;ask the lab"])
def test_a_blank_price_takes_the_default(costs, content):
    assert costs(content, default_cost=1) == {"b": 2}
    with pytest.raises(InputError, match="is not a name and one number"):
        costs(content)
