"""Short versions of the trade-off and of the rules."""

from dataclasses import replace
from decimal import Decimal

from satreduct.errors import TimeLimitError
from satreduct.rules.layout import Layout, lay_out
from satreduct.rules.listing import Rule, RuleRun
from satreduct.rules.question import RuleFilters, table_for_rules
from satreduct.solve.optimum import Minimum
from satreduct.solve.request import Request
from satreduct.solve.subject import Subject
from satreduct.solve.tradeoff import Best, Tradeoff, tradeoff

RULE_SIZE = 4  # conditions; longer rules are slow to find and to read
RULED_CLASSES, RULES_IN_ALL, RULES_A_CLASS = 6, 12, 5


def curve(subject: Subject, request: Request, best: Minimum | None) -> Tradeoff:
    """Without the unproved sizes that gain nothing, or that the best reduct shows to be beaten."""
    found = tradeoff(subject, request)
    if found.status == "interrupted":
        raise KeyboardInterrupt
    if found.full_quality is None:
        raise TimeLimitError
    sizes = found.sizes[:1]
    for one in found.sizes[1:]:
        beaten = best is not None and best.size is not None and one.size >= best.size and not one.sufficient
        if one.proved or (one.quality > sizes[-1].quality and not beaten):
            sizes.append(replace(one, proved=one.proved or one.quality >= found.full_quality))
    if sizes and best and best.size and not subject.meaning.epsilon:
        enough = min((one.size for one in sizes if one.sufficient), default=None)
        if enough is None or best.size < enough:
            sizes = [one for one in sizes if one.size < best.size]
            sizes.append(Best(best.size, best.reducts[0], found.full_quality, Decimal(0), True, True))
    return replace(found, sizes=sizes)


def strongest_rules(subject: Subject, request: Request) -> tuple[list[Rule], bool]:
    """Some short certain rules for each class, or the largest would have them all; and whether none is stronger."""
    clock, table = request.start(), table_for_rules(subject.data, subject.meaning)
    vocabulary, aims = lay_out(table, subject.meaning, RuleFilters(max_size=RULE_SIZE))
    # Under dominance the largest unions hold nearly every row, and say least.
    aims = sorted(aims, key=lambda aim: abs(2 * aim.rows - table.rows))[:RULED_CLASSES]
    aims.sort(key=lambda aim: aim.goal.conclusion)
    rules: list[Rule] = []
    complete = True
    for done, aim in enumerate(aims):
        if clock.expired:
            complete = False
            break
        turn = replace(request, time_limit=clock.seconds_left / (len(aims) - done))
        run = RuleRun(Layout(vocabulary, [aim]), turn, min(RULES_A_CLASS, RULES_IN_ALL // len(aims)), subject.terms)
        rules += run
        complete &= run.complete
    if not rules and not complete:
        raise TimeLimitError
    return rules, complete
