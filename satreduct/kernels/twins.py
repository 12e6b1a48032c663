"""Puts twins back: an odometer over the classes whose representatives a set holds, the last turning fastest."""

from satreduct.base.sets import Family
from satreduct.kernels.arguments import Int64s
from satreduct.kernels.lanes import ONE, Pointer, bit, compiled, lowest, row


@compiled
def expand(
    seeds: Family, representatives: Family, following: Int64s, wheels: Int64s, place: Int64s, out: Family
) -> int:
    """Fill `out` with the sets that the seeds stand for, and return how many that is.

    `following` leads from each twin to the next of its class, and from the last back to the representative, which is
    the lowest. `place` holds the next seed and the number of wheels, which is negative between seeds. It and `wheels`
    are where the next call goes on.
    """
    words, count, at, turning = seeds.shape[1], 0, place[0], place[1]
    wheel, after = row(wheels, 0), row(following, 0)
    while at < len(seeds) and count < len(out):
        seed, made = row(seeds, at), row(out, count)
        if turning < 0:
            turning = 0
            for w in range(words):
                left = seed[w] & row(representatives, 0)[w]
                while left:
                    wheel[turning] = 64 * w + lowest(left)
                    turning += 1
                    left &= left - ONE
        for w in range(words):
            made[w] = seed[w] & ~row(representatives, 0)[w]
        for one in range(turning):
            made[wheel[one] >> 6] |= bit(wheel[one])
        count += 1
        if not _turn(wheel, turning, after):
            at, turning = at + 1, -1
    place[0], place[1] = at, turning
    return count


@compiled
def _turn(wheel: Pointer, turning: int, after: Pointer) -> bool:
    """Move on by one. False when every wheel has come round."""
    for one in range(turning - 1, -1, -1):
        before = wheel[one]
        wheel[one] = after[before]
        if wheel[one] > before:
            return True
    return False
