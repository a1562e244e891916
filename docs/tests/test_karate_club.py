"""The graph network in `examples` learns."""

import re

from examples import karate_club


def test_two_known_members_place_most_of_the_others(capsys):
    karate_club.main()
    right, total = map(int, re.findall(r"\d+", capsys.readouterr().out))
    assert total == 32 and right >= 30
