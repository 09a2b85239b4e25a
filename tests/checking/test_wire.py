import numpy as np
import pytest

from course_svm.tasks import wire


def test_values_keep_their_types_shapes_and_infinities():
    data = (np.array([np.inf, -np.inf, np.nan]), np.zeros((0, 3), int), ["é", {1, 2}], 0.1, None)
    back = wire.loads(wire.dumps(data))
    np.testing.assert_array_equal(back[0], data[0], strict=True)
    np.testing.assert_array_equal(back[1], data[1], strict=True)
    assert back[2:] == data[2:]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[" * 10**5,
        '{"eval": "1"}',
        '{"array": ["O", [1], [1]]}',
        '{"array": ["f", [1000000000000], [1]]}',
        '{"Reply": {"dict": [["outcomes", {"tuple": [1]}]]}}',
        '{"Outcome": {"dict": []}}',
        '{"Outcome": {"dict": [["value", "text"]]}}',
        '{"Outcome": {"dict": [["error", "any text"]]}}',
    ],
    ids=lambda text: text[:30],
)
def test_anything_else_is_a_value_error(text):
    with pytest.raises(ValueError):
        wire.loads(text)
