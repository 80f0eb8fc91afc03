"""The time over which a level is judged, when the user leaves that to the level."""

import math

from ..simulation.rounds import Rounds

ROUNDS = 3  # of the longest, that there is time to wait for
WALK_SHARE = 1.5  # times the unhindered walk, for crouching and for ways round
# The time for the walk goes up in steps of this, so that most edits leave the limit as it is.
WALK_STEP = 30.0
LONGEST_AUTOMATIC = 1800.0
LONGEST_LIMIT = 7200.0


def automatic_limit(rounds: Rounds, walk: float) -> float:
    """The last key of anything that moves, the unhindered `walk`, and several rounds. In seconds.

    After that key it is a whole number of the longest round, so that each part counts alike.
    """
    for_walking, longest = (
        max(math.ceil(WALK_SHARE * walk / WALK_STEP), 1) * WALK_STEP,
        rounds.longest,
    )
    repeating = (ROUNDS + math.ceil(for_walking / longest)) * longest if longest else for_walking
    return min(max(rounds.keyed.lead + repeating, for_walking), max(LONGEST_AUTOMATIC, for_walking))
