"""Against the worked examples of Riley et al. and of their pmsampsize package."""

from hdp.evaluation.sample_size import sample_size, sample_size_note, sample_size_of
from hdp.tasks import get_dataset


def test_the_chagas_example_of_pmsampsize():
    size = sample_size(24, 0.174, r_squared=0.288)
    assert (size.for_shrinkage, size.for_optimism, size.for_prevalence) == (623, 662, 221)
    assert size.needed == 662


def test_the_pre_eclampsia_example_of_riley():
    """doi:10.1136/bmj.m441, example 1."""
    assert sample_size(30, 0.05, r_squared=0.05).needed == 5249


def test_a_category_takes_a_parameter_for_each_level_but_one():
    # Six numbers, three two-valued fields, three of three levels, and one of four.
    assert sample_size_of(get_dataset("heart")).parameters == 6 + 3 + 3 * 2 + 3


def test_recordings_of_one_person_count_once():
    assert "The table has 32, which is too few" in sample_size_note(get_dataset("parkinsons"))
