"""Puts twins back: an odometer over the classes whose representatives a set holds, the last turning fastest."""

from satreduct.base.sets import Family
from satreduct.kernels.arguments import Int64s
from satreduct.kernels.lanes import ONE, Pointer, bit, compiled, lowest, row


@compiled
def expand(seeds: Family, classes: Family, following: Int64s, wheels: Int64s, place: Int64s, out: Family) -> int:
    """Fill `out` with the sets that the seeds stand for, and return how many that is.

    The first row of `classes` holds the representatives, each the lowest of its class, and the second the next set.
    `following` leads from each twin to the next, and from the last back to the first. `place` holds the next seed and
    the number of wheels, which is negative between seeds. The next call goes on from there.
    """
    words, count, at, turning = seeds.shape[1], 0, place[0], place[1]
    wheel, made = row(wheels, 0), row(classes, 1)
    while at < len(seeds) and count < len(out):
        if turning < 0:
            turning = 0
            for w in range(words):
                made[w] = row(seeds, at)[w]
                left = made[w] & row(classes, 0)[w]
                while left:
                    wheel[turning] = 64 * w + lowest(left)
                    turning += 1
                    left &= left - ONE
        for w in range(words):
            row(out, count)[w] = made[w]
        count += 1
        if not _turn(wheel, turning, row(following, 0), made):
            at, turning = at + 1, -1
    place[0], place[1] = at, turning
    return count


@compiled
def _turn(wheel: Pointer, turning: int, following: Pointer, made: Pointer) -> bool:
    """Move on by one. False when every wheel has come round."""
    for one in range(turning - 1, -1, -1):
        before = wheel[one]
        after = wheel[one] = following[before]
        made[before >> 6] ^= bit(before)
        made[after >> 6] ^= bit(after)
        if after > before:
            return True
    return False
