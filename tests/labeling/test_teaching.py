from iserca.labeling.teaching import STILL_DRAWING, edits_to_teach


def test_drawn_links_are_learned_at_once_but_answers_after_them_seldom_refit():
    def taught(n_edits, n_drawn=20):
        totals = list(range(n_edits + 1))
        return edits_to_teach(totals, [min(count, n_drawn) for count in totals])

    assert all(taught(count) == count for count in range(21 + STILL_DRAWING))
    assert len({taught(count) for count in range(21, 81)}) < 15
    assert all(taught(count) > 0.85 * count for count in range(21, 81))
