"""Random rigs and curves."""

from hypothesis import strategies as st

EASED = ("SINE", "QUAD", "CUBIC", "QUART", "QUINT", "EXPO", "CIRC", "BACK", "BOUNCE", "ELASTIC")
EASINGS = ("EASE_IN", "EASE_OUT", "EASE_IN_OUT")


def vectors(limit):
    return st.tuples(*[st.floats(-limit, limit, width=32)] * 3)


@st.composite
def keys(draw, values):
    frames = draw(st.lists(st.integers(0, 48).map(lambda quarter: quarter / 4), min_size=1, max_size=4, unique=True))
    interpolation = draw(st.sampled_from(("CONSTANT", "LINEAR", "BEZIER", "BEZIER", *EASED)))
    return {frame: draw(values) for frame in frames}, interpolation, draw(st.sampled_from(EASINGS))


@st.composite
def bones(draw, index):
    return {
        "parent": f"b{draw(st.integers(0, index - 1))}" if index else None,
        "head": draw(vectors(1)),
        "along": draw(vectors(0.5).filter(lambda vector: max(map(abs, vector)) > 0.05)),
        "roll": draw(st.integers(-180, 180)),
        "mode": draw(st.sampled_from(("XYZ", "YZX", "QUATERNION"))),
        "rotation": draw(keys(vectors(128))),
        "location": draw(st.none() | keys(vectors(0.5))),
        "scale": draw(st.none() | keys(vectors(0.375).map(lambda vector: [1 + each for each in vector]))),
    }


RIGS = st.integers(1, 5).flatmap(lambda count: st.tuples(*map(bones, range(count))))
