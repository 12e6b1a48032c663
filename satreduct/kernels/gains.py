"""What each attribute adds to the information on the decision, after the attributes that come first in an order.

The rows are split by one attribute after another. A group with one decision has nothing left to gain, so it is dropped,
and an order ends when no group is left. At each level that has a weight, every unused attribute is tried
on the groups, and not only the next.

With f(n) = n log n, the rows times the entropy left by an attribute is the sum of f over the parts of the groups, less
its sum over the parts of their runs, the rows with one decision. If the attribute's cells were shuffled, the parts of
any n rows would be a draw without replacement from its column. So the mean of that sum over all shuffles depends on
nothing but the sizes of the groups and runs, and is read from a table: no cell is ever shuffled.
"""

from satreduct.kernels.arguments import Int64s
from satreduct.kernels.gain_arguments import (
    KNOTS,
    LEVEL,
    LIVE,
    NEXT,
    ORDER,
    RUNS,
    Chance,
    Columns,
    Floats,
    Orders,
    Room,
)
from satreduct.kernels.groups import split
from satreduct.kernels.lanes import compiled, row

CELL_WORK, SPLIT_WORK, TRIAL_WORK = 3, 12, 20
NEGLIGIBLE = 1e-14  # of the likeliest count's probability


@compiled
def expect(counts: Int64s, sizes: Int64s, logs: Floats, out: Floats) -> int:
    """The mean of f(x), where x of `sizes[j]` rows drawn at random have a value that `counts[i]` rows have in all."""
    rows, f = len(logs) - 1, row(logs, 0)
    for i in range(len(counts)):
        for j in range(len(sizes)):
            have, drawn = counts[i], sizes[j]
            spare = rows - have - drawn
            likeliest = (have + 1) * (drawn + 1) // (rows + 2)
            mass, total = 1.0, f[likeliest]
            x, odds = likeliest, 1.0
            while odds > NEGLIGIBLE and x < min(have, drawn):
                odds *= (have - x) * (drawn - x) / ((x + 1) * (spare + x + 1))
                x += 1
                mass, total = mass + odds, total + odds * f[x]
            x, odds = likeliest, 1.0
            while odds > NEGLIGIBLE and x > max(0, -spare):
                odds *= x * (spare + x) / ((have - x + 1) * (drawn - x + 1))
                x -= 1
                mass, total = mass + odds, total + odds * f[x]
            row(out, i)[j] = total / mass
    return 0


@compiled
def gather(columns: Columns, chance: Chance, orders: Orders, room: Room, budget: int) -> int:
    """Add to the orders' gains until about `budget` is spent, going on from the room's place. Returns the work."""
    place, attributes, work = row(room.place, 0), len(columns.codes), 0
    while place[ORDER] < len(orders.attributes) and work < budget:
        order, level = row(orders.attributes, place[ORDER]), place[LEVEL]
        weight, groups = row(orders.weights, place[ORDER])[level], room.groups[level & 1]
        if place[NEXT] == level == 0:
            place[LIVE] = len(columns.labels)
            for at in range(place[LIVE]):
                row(groups, 0)[at], row(groups, 1)[at] = at, 0
        if weight and place[NEXT] < attributes:
            if place[NEXT] == level:
                _survey(columns, chance, groups, room)
            attribute = order[place[NEXT]]
            gain = _left_by_chance(chance, attribute, room) - _left(columns, chance, attribute, groups, room)
            row(orders.gains, place[ORDER])[attribute] += weight * gain
            place[NEXT] += 1
            work += TRIAL_WORK + CELL_WORK * (place[LIVE] + place[RUNS])
            continue
        live, used = place[LIVE], columns.radices[order[level] : order[level] + 1]
        following = room.groups[level + 1 & 1]
        place[LIVE] = split(columns.codes, used, columns.labels, groups[0][:live], groups[1], room.work, following)
        work += TRIAL_WORK + SPLIT_WORK * live
        ended = not place[LIVE] or level + 1 == attributes
        place[ORDER] += ended
        place[LEVEL] = place[NEXT] = 0 if ended else level + 1
    return work


@compiled
def _survey(columns: Columns, chance: Chance, groups: Int64s, room: Room) -> None:
    """Find the runs, and share out the rows of the groups, less those of the runs, among the knots."""
    place, rows, ids, labels = row(room.place, 0), row(groups, 0), row(groups, 1), row(columns.labels, 0)
    for knot in range(len(room.shares)):
        room.shares[knot] = 0
    runs = run_rows = group_rows = 0
    entropy = 0.0
    for at in range(place[LIVE]):
        repeats = row(room.repeats, 0)[at] = row(columns.repeats, 0)[rows[at]]
        run_rows += repeats
        group_ends = at + 1 == place[LIVE] or ids[at + 1] != ids[at]
        if group_ends or labels[rows[at + 1]] != labels[rows[at]]:
            row(room.runs, runs)[0], row(room.runs, runs)[1] = at + 1, group_ends
            entropy += _share_out(chance, run_rows, -1, room)
            runs, group_rows, run_rows = runs + 1, group_rows + run_rows, 0
        if group_ends:
            entropy += _share_out(chance, group_rows, 1, room)
            group_rows = 0
    room.entropy[0], place[RUNS], place[KNOTS] = entropy, runs, 0
    for knot in range(len(room.shares)):
        if room.shares[knot]:
            room.knots[place[KNOTS]] = knot
            place[KNOTS] += 1


@compiled
def _share_out(chance: Chance, size: int, sign: int, room: Room) -> float:
    position = row(chance.positions, 0)[size]
    knot = int(position)
    row(room.shares, 0)[knot] += sign * size * (knot + 1 - position)
    row(room.shares, 0)[knot + 1] += sign * size * (position - knot)
    return float(sign * row(chance.logs, 0)[size])


@compiled
def _left_by_chance(chance: Chance, attribute: int, room: Room) -> float:
    left, entropies = room.entropy[0], row(chance.entropies, attribute)
    for at in range(room.place[KNOTS]):
        knot = row(room.knots, 0)[at]
        left -= row(room.shares, 0)[knot] * entropies[knot]
    return float(left)


@compiled
def _left(columns: Columns, chance: Chance, attribute: int, groups: Int64s, room: Room) -> float:
    """Counts are cleared as they are read: by code where the rows are more than the codes, and else by row."""
    cells, rows, f = row(columns.codes, attribute), row(groups, 0), row(chance.logs, 0)
    in_run, in_group, repeats = row(room.counts, 0), row(room.counts, 1), row(room.repeats, 0)
    radix, left, start, group_start = row(columns.radices, attribute)[1], 0.0, 0, 0
    for run in range(room.place[RUNS]):
        end = row(room.runs, run)[0]
        for at in range(start, end):
            in_run[cells[rows[at]]] += repeats[at]
        for at in range(min(radix, end - start)):
            code = at if radix < end - start else cells[rows[start + at]]
            left -= f[in_run[code]]
            in_group[code] += in_run[code]
            in_run[code] = 0
        start = end
        if row(room.runs, run)[1]:
            for at in range(min(radix, end - group_start)):
                code = at if radix < end - group_start else cells[rows[group_start + at]]
                left += f[in_group[code]]
                in_group[code] = 0
            group_start = end
    return left
