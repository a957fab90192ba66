from hypothesis import strategies as st

keys = st.sampled_from(["a", "b", "c", "id", "two words"])
scalars = st.sampled_from([None, True, False, 0, 1, 2, 1.5, "", "x", "y"])
values = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=6) | st.dictionaries(keys, inner, max_size=4),
    max_leaves=15,
)


def containers(value):
    if isinstance(value, dict | list):
        yield value
        for member in value.values() if isinstance(value, dict) else value:
            yield from containers(member)


@st.composite
def histories(draw, most_states=6):
    """States that follow from one another by small edits, as an application's do."""
    from inspector.model.values import copy_value

    states = [{"app": {"list": draw(st.lists(values, max_size=6)), "other": draw(values)}}]
    for _ in range(draw(st.integers(1, most_states))):
        state = copy_value(states[-1])
        for _ in range(draw(st.integers(1, 3))):
            place = draw(st.sampled_from(list(containers(state["app"]))))
            new = copy_value(draw(st.lists(values, max_size=1)))
            if isinstance(place, list):
                start = draw(st.integers(0, len(place)))
                place[start : start + draw(st.integers(0, 2))] = new
            elif new:
                place[draw(keys)] = new[0]
            else:
                place.pop(draw(keys), None)
        states.append(state)
    return states
