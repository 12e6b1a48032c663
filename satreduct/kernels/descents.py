"""Steps from nodes of the hitting-set tree to some of their children, for `hitting.walks`.

The tree follows the rules of `kernels.search`, but a node keeps no lists: thousands of them are alive at once, and each
has few children visited. Its open and private clauses are found afresh from the columns of its chosen attributes, 512
clauses at a time. The clauses need not be minimal.
"""

from satreduct.base.sets import Family
from satreduct.kernels.arguments import LANES, Int64s
from satreduct.kernels.descent_arguments import (
    ALLOWED,
    BRANCH,
    CANDIDATES,
    CHILDREN,
    FACTS,
    FINISHERS,
    FORCED,
    FRAILTY,
    LENGTH,
    NEED,
    OPEN,
    REDUCT,
    THREAT,
    Incidence,
    Lists,
    Nodes,
)
from satreduct.kernels.lanes import (
    ALL,
    NONE,
    ONE,
    Pointer,
    bit,
    common,
    compiled,
    load,
    lowest,
    popcount,
    row,
    spread,
    store,
)

NODE_WORK = 300
BRANCH_CHOICES = 256  # a branch is chosen among this many open clauses
OPENS, PRIVATES = range(2)


@compiled
def descend(graph: Incidence, parents: Family, picks: Int64s, room: Lists, out: Nodes) -> int:
    """A pick is a parent, which of its children (-1 for itself), and a random number. Returns the work."""
    words, work = parents.shape[2], 0
    for index in range(len(picks)):
        parent, node, facts = parents[picks[index, 0]], out.sets[index], row(out.facts, index)
        for word in range(words):
            row(node, FORCED)[word] = row(node, REDUCT)[word] = row(parent, FORCED)[word]
            row(node, ALLOWED)[word] = row(parent, ALLOWED)[word]
        for fact in range(FACTS):
            facts[fact] = 0
        _take(graph, row(parent, BRANCH), picks[index, 1], node)
        chosen = _list_chosen(graph, node, room)
        opens, privates = _classify(graph, chosen, room)
        work += NODE_WORK + len(graph.commonest) + graph.columns.shape[1] * (chosen + 4) // 4 + 4 * (opens + privates)
        work += chosen * (2 * privates + 12 * words + 40)
        if _strike(graph, chosen, privates, row(node, ALLOWED), room, facts):
            work += _branch(graph, opens, node, room, facts) * (8 + 2 * words)
            if facts[OPEN] and facts[FINISHERS]:
                _finish(row(room.spare, 0), picks[index, 2] % int(facts[FINISHERS]), row(node, REDUCT))
    return work


@compiled
def _take(graph: Incidence, branch: Pointer, child: int, node: Family) -> None:
    """A child may not add the attributes of the children before it."""
    at = 0
    while child >= 0:
        attribute = row(graph.commonest, 0)[at]
        word, at = attribute >> 6, at + 1
        if branch[word] & bit(attribute):
            row(node, ALLOWED)[word] &= ~bit(attribute)
            if not child:
                row(node, FORCED)[word] |= bit(attribute)
                row(node, REDUCT)[word] |= bit(attribute)
            child -= 1


@compiled
def _list_chosen(graph: Incidence, node: Family, room: Lists) -> int:
    count = 0
    for word in range(node.shape[1]):
        left = row(node, FORCED)[word] & row(graph.searched, 0)[word]
        while left:
            row(room.chosen, 0)[count] = 64 * word + lowest(left)
            count, left = count + 1, left & left - ONE
    return count


@compiled
def _classify(graph: Incidence, chosen: int, room: Lists) -> tuple[int, int]:
    """List the words with clauses that no chosen attribute hits, and those with clauses that just one does."""
    opens = privates = 0
    for at in range(0, graph.columns.shape[1], LANES):
        once = twice = spread(NONE)
        for place in range(chosen):
            hit = load(row(graph.columns, row(room.chosen, 0)[place]), at)
            once, twice = once | hit, twice | once & hit
        if common(twice) != ALL:
            store(row(room.spare, 0), 0, once ^ ALL)
            store(row(room.spare, 1), 0, once ^ twice)
            for lane in range(LANES):
                opens = _append(room, OPENS, opens, at + lane, row(room.spare, 0)[lane])
                privates = _append(room, PRIVATES, privates, at + lane, row(room.spare, 1)[lane])
    return opens, privates


@compiled
def _append(room: Lists, kind: int, count: int, place: int, word: int) -> int:
    row(room.places, kind)[count], row(room.words, kind)[count] = place, word
    return count + (word != NONE)


@compiled
def _strike(graph: Incidence, chosen: int, privates: int, allowed: Pointer, room: Lists, facts: Pointer) -> bool:
    """Strike out the candidates that would make a chosen attribute redundant. False if one is so already."""
    words, shared = graph.clauses.shape[1], row(room.spare, 0)
    for place in range(chosen):
        column, count, fewest, sharing = row(graph.columns, row(room.chosen, 0)[place]), 0, 64 * words, ALL
        for word in range(words):
            shared[word] = allowed[word]
        for entry in range(privates):
            at = row(room.places, PRIVATES)[entry]
            own = column[at] & row(room.words, PRIVATES)[entry]
            count += popcount(own)
            while own and sharing:
                clause, sharing, length = row(graph.clauses, 64 * at + lowest(own)), NONE, 0
                for word in range(words):
                    length += popcount(clause[word] & allowed[word])
                    shared[word] &= clause[word]
                    sharing |= shared[word]
                own, fewest = own & own - ONE, min(fewest, length)
        if not count:
            return False
        for word in range(words):
            allowed[word] &= ~shared[word]
        if count > 1 and fewest:
            facts[FRAILTY] += 1 / count
            facts[THREAT] += fewest / (count * count)
    return True


@compiled
def _branch(graph: Incidence, opens: int, node: Family, room: Lists, facts: Pointer) -> int:
    """Choose the branch, and leave the finishers in the first spare set. Returns how many clauses were read."""
    words, allowed, finishers, useful = node.shape[1], row(node, ALLOWED), row(room.spare, 0), row(room.spare, 1)
    for word in range(words):
        finishers[word], useful[word] = allowed[word], NONE
    count, read, finishing, best, shortest = 0, 0, ALL, 0, 64 * words + 1
    for entry in range(opens):
        left, at = row(room.words, OPENS)[entry], row(room.places, OPENS)[entry]
        count += popcount(left)
        while left and (read < BRANCH_CHOICES or finishing):
            clause, finishing, length = row(graph.clauses, 64 * at + lowest(left)), NONE, 0
            for word in range(words):
                length += popcount(clause[word] & allowed[word])
                useful[word] |= clause[word]
                finishers[word] &= clause[word]
                finishing |= finishers[word]
            if not length:
                return read
            if length < shortest:
                best, shortest = 64 * at + lowest(left), length
            facts[LENGTH] += length
            facts[NEED] += 1 / length
            left, read = left & left - ONE, read + 1
    if not count:
        facts[FINISHERS] = 1  # the chosen set itself
        return 0
    for word in range(words):
        allowed[word] &= ~finishers[word] & (useful[word] if read == count else ALL)
        row(node, BRANCH)[word] = row(graph.clauses, best)[word] & allowed[word]
        facts[FINISHERS] += popcount(finishers[word])
        facts[CHILDREN] += popcount(row(node, BRANCH)[word])
        facts[CANDIDATES] += popcount(allowed[word])
    facts[OPEN], facts[LENGTH], facts[NEED] = count, facts[LENGTH] / read, facts[NEED] * count / read
    return read


@compiled
def _finish(finishers: Pointer, skipped: int, reduct: Pointer) -> None:
    word = 0
    while skipped >= popcount(finishers[word]):
        skipped, word = skipped - popcount(finishers[word]), word + 1
    left = finishers[word]
    for _ in range(skipped):
        left &= left - ONE
    reduct[word] |= bit(lowest(left))
