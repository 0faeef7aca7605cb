from math import comb

import pytest
from hypothesis import given
from hypothesis import strategies as st

from regold.evaluation.formulas import compute_emr, compute_kappa, compute_tag
from regold.evaluation.outcomes import Grade

BOTH, OLD, NEW, NEITHER = Grade(True, True), Grade(True, False), Grade(False, True), Grade(False, False)
DECLINED = Grade(False, False, abstained=True)
grade_lists = st.lists(st.sampled_from([BOTH, OLD, NEW, NEITHER, DECLINED]), min_size=1, max_size=40)


def approximate_values(*values):
    return pytest.approx(values, abs=5e-4)


def test_emr_matches_a_manual_calculation():
    # 10 of 40. Wilson: (10 + 1.921) / 43.841 = 0.2719, give or take 1.96 * sqrt(7.5 + 0.960) / 43.841 = 0.1300.
    found = compute_emr([NEW] * 10 + [OLD] * 4 + [BOTH] * 20 + [NEITHER] * 6)
    assert (found.value, found.n, found.low, found.high) == approximate_values(0.25, 40, 0.1419, 0.4019)


def test_tag_matches_a_manual_calculation():
    # (10 - 4) / 40. The interval: 11/42 - 5/42 = 0.1429, give or take 1.96 * sqrt((16/42 - 0.0204) / 42) = 0.1816.
    found = compute_tag([NEW] * 10 + [OLD] * 4 + [BOTH] * 20 + [NEITHER] * 6)
    assert (found.value, found.n, found.low, found.high) == approximate_values(0.15, 40, -0.0387, 0.3245)


def test_kappa_matches_a_manual_calculation():
    # They agree on 35 of 50, and by chance on 0.5 * 0.6 + 0.5 * 0.4: (0.7 - 0.5) / 0.5.
    # Wilson puts the disagreement between 0.1910 and 0.4375.
    found = compute_kappa([BOTH] * 20 + [OLD] * 5 + [NEW] * 10 + [NEITHER] * 15)
    assert (found.value, found.n, found.low, found.high) == approximate_values(0.4, 50, 0.125, 0.618)


def test_bounds_matches_a_manual_calculation():
    # Of 6 unresolved rows, 2 attempts could prove right, 3 accepted answers could prove outdated, and 1 declined.
    resolved, unresolved = [NEW, NEW, OLD, BOTH], [NEITHER, NEITHER, BOTH, BOTH, BOTH, DECLINED]
    assert compute_emr(resolved, unresolved).bounds == approximate_values(0.2, 0.4)
    assert compute_tag(resolved, unresolved).bounds == approximate_values(-0.2, 0.3)


def test_no_rows_give_no_value():
    for found in (compute_emr([]), compute_tag([]), compute_kappa([])):
        assert (found.value, found.n, found.low, found.high) == (None, 0, None, None)


def test_kappa_needs_right_and_wrong_answers():
    assert compute_kappa([BOTH] * 9).value is None
    perfect = compute_kappa([BOTH, NEITHER] * 5)
    assert perfect.value == perfect.high == 1
    assert perfect.low < 0.5


@given(grade_lists)
def test_intervals_hold_their_values(sample):
    for found in (compute_emr(sample), compute_tag(sample), compute_kappa(sample)):
        assert found.value is None or -1 <= found.low <= found.value <= found.high <= 1


@given(grade_lists)
def test_swapping_the_golds_negates_tag_and_keeps_kappa(sample):
    swapped = [Grade(mark.refreshed, mark.original) for mark in sample]
    assert (compute_tag(swapped).value, compute_tag(swapped).low) == approximate_values(
        -compute_tag(sample).value, -compute_tag(sample).high
    )
    assert compute_kappa(swapped) == compute_kappa(sample)


@given(grade_lists, st.lists(st.sampled_from([(BOTH, BOTH), (BOTH, OLD), (NEITHER, NEW), (NEITHER, NEITHER)])))
def test_bounds_hold_however_the_unresolved_rows_turn_out(resolved, resolutions):
    for formula in (compute_emr, compute_tag):
        least, most = formula(resolved, [now for now, _ in resolutions]).bounds
        assert least <= formula(resolved + [later for _, later in resolutions]).value <= most


@pytest.mark.parametrize(("up", "down"), [(0.02, 0.01), (0.25, 0.05), (0.1, 0.4), (0.45, 0.45)])
def test_tags_interval_covers_the_truth_as_often_as_it_claims(up, down):
    n, covered = 30, 0
    for gained in range(n + 1):
        for lost in range(n + 1 - gained):
            rest = n - gained - lost
            found = compute_tag([NEW] * gained + [OLD] * lost + [BOTH] * rest)
            chance = comb(n, gained) * comb(n - gained, lost) * up**gained * down**lost * (1 - up - down) ** rest
            covered += chance * (found.low <= up - down <= found.high)
    assert covered >= 0.94
