from hypothesis import given
from hypothesis import strategies as st

from sentinel.strategy.ids import REACH, IdScan


def count_through(threads, listed):
    """Every ID that a crawl would try, from the listed threads on."""
    scan, tried, waiting = IdScan(), set(), set(listed)
    while waiting:
        while waiting:
            number = max(waiting)
            tried.add(number)
            if number in threads:
                waiting.update(scan.around(number, max(threads)))
            waiting -= tried
        waiting = set(scan.soundings()) - tried
    return tried


@given(st.integers(1, 10**9), st.lists(st.integers(1, REACH), min_size=1, max_size=15))
def test_gaps_within_reach_hide_no_thread_and_high_ids_cost_little(first, gaps):
    threads = {first + sum(gaps[:n]) for n in range(len(gaps) + 1)}
    tried = count_through(threads, [max(threads)])
    assert threads <= tried
    assert len(tried) < sum(gaps) + REACH + 100
    assert min(tried) >= 1


@given(st.integers(REACH, 2000))
def test_a_long_gap_is_crossed(gap):
    threads = {*range(1, 1000), *range(1000 + gap, 1020 + gap)}
    assert threads <= count_through(threads, [max(threads)])


@given(st.lists(st.integers(1, 500), max_size=30))
def test_no_id_is_handed_out_twice(found):
    scan = IdScan()
    handed = [number for hit in found for number in scan.around(hit, 500)]
    assert len(handed) == len(set(handed))


def test_sparse_threads_soon_stop_costing_a_hundred_requests_each():
    threads = set(range(1000, 1_000_000, 1000))
    scan = IdScan()
    assert sum(len(scan.around(number, max(threads))) for number in threads) < 12 * len(threads)
