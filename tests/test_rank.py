import numpy as np
import pytest

from matsearch.rank import relevance

QUERY = np.array([200.0, 500, 2, 20, 0.6])


def test_relevance_is_the_reciprocal_of_the_summed_differences_over_the_best():
    assert relevance(QUERY, np.array([QUERY * 1.1, QUERY * 0.6])) == pytest.approx([1, 0.25])


def test_the_sign_of_s_does_not_count_and_a_twin_is_finite():
    assert relevance(QUERY, np.array([QUERY * [-1, 1, 1, 1, 1], QUERY])) == pytest.approx([1, 1])


def test_a_property_near_zero_does_not_swamp_the_rest():
    query = QUERY * [1, 1, 1, 1, 1e-9]
    alike, unlike = query + np.array([0, 0, 0, 0, 0.001]), query * 2
    assert relevance(query, np.array([alike, unlike])).argmax() == 0
