"""The part of a section that a drawing shows."""

from scoring.engine.stability.drawing import Frame
from scoring.engine.stability.section import Layer, Section

SOIL = Layer(19, 20, 25)


def test_a_crest_that_was_dragged_a_little_keeps_the_cut_in_close_view():
    assert Frame(Section(((-240, 0), (0, 0), (20, 19), (260, 20)), (SOIL,)), None).right < 60


def test_a_dipping_layer_deepens_the_view_only_as_far_as_it_lies_under_the_slope():
    rock = Layer(24, 200, 38, top=((-240, -56), (260, 78)))
    assert Frame(Section(((-240, 0), (0, 0), (20, 20), (260, 20)), (SOIL, rock)), None).bottom == -10


def test_one_gentle_slope_is_shown_whole():
    frame = Frame(Section(((0, 0), (500, 5)), (SOIL,)), None)
    assert (frame.left, frame.right) == (0, 500)
