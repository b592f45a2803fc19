"""The compact letter display of pairwise comparisons, by insertion and absorption (Piepho 2004)."""

from collections.abc import Iterable, Sequence
from string import ascii_lowercase


def assign_compact_letters(
    order: Sequence[int], different_pairs: Iterable[tuple[int, int]]
) -> list[str] | None:
    """Return each group's letters, by group index. Groups share one unless in `different_pairs`.

    `order` lists every group index, starting with the group that gets "a". Returns None if the
    alphabet is too short.
    """
    letter_sets = {frozenset(order)}
    for pair in different_pairs:
        split_sets = {members for members in letter_sets if members.issuperset(pair)}
        candidates = letter_sets - split_sets
        candidates |= {members - {group} for members in split_sets for group in pair}
        letter_sets = {
            members for members in candidates if not any(members < other for other in candidates)
        }
        if len(letter_sets) > 4 * len(ascii_lowercase):  # their number can grow exponentially
            return None
    if len(letter_sets) > len(ascii_lowercase):
        return None
    ranked_sets = sorted(letter_sets, key=lambda members: sorted(map(order.index, members)))
    return [
        "".join(ascii_lowercase[i] for i, members in enumerate(ranked_sets) if group in members)
        for group in range(len(order))
    ]
