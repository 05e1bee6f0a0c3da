"""What a release has offered to scripts and stored in files stays as it is."""

from support import interface


def test_nothing_that_is_pinned_has_gone_or_changed():
    assert sorted(interface.pinned() - interface.current()) == []


def test_everything_is_pinned():
    assert sorted(interface.current() - interface.pinned()) == [], "In tests/, run: python -m support.interface"
