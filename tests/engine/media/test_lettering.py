import numpy as np
import pytest
from PIL import Image

from sadc_platform.engine.errors import BadInputError
from sadc_platform.engine.media.lettering import check_drawable, draw_caption, draw_title


@pytest.mark.parametrize("text", ["Åg", 'Ødegaard\'s 100% "gól"\nşut', "Goal by the captain " * 25, "W" * 500])
@pytest.mark.parametrize(("width", "height"), [(1280, 720), (360, 640)])
@pytest.mark.parametrize(("draw", "share"), [(draw_caption, 0.25), (draw_title, 0.8)])
def test_any_text_fits_the_frame_with_no_letter_cut(tmp_path, draw, share, width, height, text):
    draw(text, tmp_path / "a.png", width=width, height=height)
    pixels = np.array(Image.open(tmp_path / "a.png"))
    is_ink = (pixels[..., 0] > 128) & (pixels[..., 3] > 128)
    assert pixels.shape[1] <= 0.91 * width
    assert pixels.shape[0] <= share * height
    assert is_ink.sum() == is_ink[2:-2, 2:-2].sum() > 0


def test_the_scripts_that_the_font_covers():
    check_drawable("Łódź Nguyễn Γκολ Гол Գոլ გოლი שער هدف\t\x00 e\u0301 \u200d")
    for text, cause in [("进球", "has no 进 球"), ("a" * 501, "500 characters")]:
        with pytest.raises(BadInputError, match=cause):
            check_drawable(text)
