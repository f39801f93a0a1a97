import pytest

import faults


@pytest.mark.parametrize("git", [False, True])
def test_the_start_after_a_kill_is_right(tmp_path, git):
    assert faults.kill_while_indexing(tmp_path, 4, git) == []


def test_each_of_a_flood_of_requests_gets_exactly_one_reply():
    assert faults.flood(600) == []
