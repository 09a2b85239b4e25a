import matplotlib.pyplot as plt
import numpy as np

from course_svm import plots


def test_a_boundary_is_drawn_where_the_score_is_zero_and_keeps_the_limits():
    ax = plots.figure()
    ax.set(xlim=(-2, 2), ylim=(-2, 2))
    plots.boundary(ax, lambda X: 1 - (X**2).sum(axis=1), margins=False, shade=False)
    (circle,) = ax.collections[0].get_paths()
    assert np.allclose(np.linalg.norm(circle.vertices, axis=1), 1, atol=1e-2)
    assert ax.get_xlim() == ax.get_ylim() == (-2, 2)
    plt.close()


def test_a_slider_starts_at_the_default_redraws_and_shows_an_error(monkeypatch):
    shown = []
    monkeypatch.setattr("IPython.display.display", lambda thing, raw=False: shown.append(thing))
    plots.explore(lambda n=2: print(6 // n), n=[0, 1, 2])
    slider, output, _ = shown[0].children
    assert [each["text"] for each in output.outputs] == ["3\n"]
    slider.value = 0
    assert "ZeroDivisionError" in output.outputs[0]["text"]
