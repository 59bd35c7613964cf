from roost.model.view import Key, Pointer, Wheel, coalesced


def test_moves_and_scrolls_are_joined_but_never_across_a_click_or_a_key():
    first, second, third = (Pointer("move", x, 0) for x in (0.1, 0.2, 0.3))
    down, key = Pointer("down", 0.2, 0, "left"), Key("a")
    scroll, zoom = Wheel(0, 0, 1, 10), Wheel(0, 0, 0, 5, ("control",))
    given = [first, second, down, down, third, scroll, scroll, zoom, key, key, scroll]
    assert coalesced(given) == [second, down, down, third, Wheel(0, 0, 2, 20), zoom, key, key, scroll]
