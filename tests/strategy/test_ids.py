from itertools import islice

from hypothesis import given
from hypothesis import strategies as st

from sentinel.strategy.ids import FREE_TRIES, REACH, IdScan


def count_through(threads, listed):
    """Every ID that a crawl would try, from the listed threads on."""
    scan, tried = IdScan(), []
    for number in listed:
        scan.note_thread(number, listed=True)
    while numbers := list(islice(scan.untried(), min(int(scan.allowance), 10))):
        scan.allowance -= len(numbers)
        tried += numbers
        for number in threads.intersection(numbers):
            scan.note_thread(number, listed=False)
    return tried


@given(st.integers(1, 10**9), st.lists(st.integers(1, 12), min_size=1, max_size=15))
def test_narrow_gaps_hide_no_thread_and_high_ids_cost_little(first, gaps):
    threads = {first + sum(gaps[:n]) for n in range(len(gaps) + 1)}
    tried = count_through(threads, [max(threads)])
    assert threads <= {*tried, max(threads)}
    assert len(tried) < sum(gaps) + REACH + 150
    assert min(tried) >= 1


@given(st.integers(REACH, 2000))
def test_a_long_gap_is_crossed(gap):
    threads = {*range(1, 1000), *range(1000 + gap, 1020 + gap)}
    assert threads - {max(threads)} <= set(count_through(threads, [max(threads)]))


@given(st.sets(st.integers(1, 500), min_size=1, max_size=30), st.sets(st.integers(1, 500)))
def test_no_id_is_tried_twice_or_although_it_is_listed(listed, unlisted):
    tried = count_through(unlisted, listed)
    assert len(tried) == len(set(tried) - listed)


def test_gaps_that_yield_nothing_cost_less_than_the_threads():
    threads = set(range(1000, 1_000_000, 1000))
    assert len(count_through(threads, threads)) <= FREE_TRIES + len(threads) / 3
