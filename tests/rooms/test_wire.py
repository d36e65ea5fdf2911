import json
from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st

from trio_arena.games.battleships.game import Shoot
from trio_arena.games.battleships.grid import CELLS, DIRECTIONS
from trio_arena.rooms import wire

names = st.none() | st.text("abcłЖ<", min_size=1, max_size=32)
places = st.builds(wire.PlaceShip, st.sampled_from(CELLS), st.sampled_from(list(DIRECTIONS)))
requests = st.one_of(
    st.just(wire.ListRooms()),
    st.just(wire.Exit()),
    st.builds(wire.CreateRoom, names, st.booleans(), st.none() | st.just("best")),
    st.builds(wire.JoinRoom, st.none() | st.just("C3D4F6"), names),
    st.builds(Shoot, st.integers(0, 9), st.integers(0, 9)),
    places,
)
values = st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.just([{}])
keys = st.sampled_from(["x", "y", "direction", "roomId", "name", "bot", "private"])
actions = st.sampled_from(["place", "shoot", "create-room", "join-room"]) | values


@given(requests)
def test_a_request_survives_the_wire(request):
    assert wire.decode_request(wire.encode_request(request, "id")) == request


@given(actions, st.dictionaries(keys, values) | values)
def test_any_json_is_a_request_or_a_named_mistake(action, args):
    with suppress(wire.BadRequest):
        request = wire.decode_request(json.dumps({"action": action, "args": args}).encode())
        assert isinstance(request, wire.Request)


@given(places, st.integers(2, 5))
def test_a_ship_is_told_as_it_was_placed(place, length):
    ship = place.ship(length)
    assert wire.read_ship(wire.ship_args(ship)) == ship
