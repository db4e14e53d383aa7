"""The size and frame rate of an encoded reel, and the filters that bring any picture to them."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from sadc_platform.engine.media.ffmpeg import DEINTERLACE
from sadc_platform.engine.media.plan import Piece
from sadc_platform.engine.media.probe import Picture
from sadc_platform.engine.media.stills import even_size

LONGEST_SIDE = 1920
_LARGEST_VERTICAL_WIDTH = 1080
_SLOWEST_FRAME_RATE = 23

# Every piece must declare the same colours, or a player would show all of them as the first one's.
REEL_COLOURS = "setparams=range=tv:colorspace=bt709:color_primaries=bt709:color_trc=bt709"


@dataclass(frozen=True)
class Canvas:
    width: int
    height: int
    frame_rate: Fraction
    crops: bool

    @property
    def black(self) -> str:
        return f"color=black:{self.width}x{self.height}:{self.frame_rate},format=yuv420p,{REEL_COLOURS}"


def choose_canvas(pieces: Sequence[Piece], *, vertical: bool) -> Canvas | None:
    """Take the frame rate and the orientation that most of the reel has, and the largest picture of those."""
    seconds: Counter[Picture] = Counter()
    for piece in pieces:
        if piece.recording.picture:
            seconds[piece.recording.picture] += math.ceil(piece.seconds)
    if not seconds:
        return None
    rate = Counter(picture.frame_rate for picture in seconds.elements()).most_common(1)[0][0]
    rate *= math.ceil(_SLOWEST_FRAME_RATE / rate)
    is_portrait = Counter(picture.height > picture.width for picture in seconds.elements()).most_common(1)[0][0]
    sizes = [(picture.width, picture.height) for picture in seconds if (picture.height > picture.width) == is_portrait]
    width, height = max(sizes, key=math.prod)
    if vertical:
        unit = math.ceil(min(width, height, _LARGEST_VERTICAL_WIDTH) / 18)
        return Canvas(18 * unit, 32 * unit, rate, crops=True)
    return Canvas(*even_size(width, height, longest_side=LONGEST_SIDE), rate, crops=False)


def fitting_filters(picture: Picture, canvas: Canvas, *, focus: float) -> str:
    size = f"{canvas.width}:{canvas.height}"
    filters = [DEINTERLACE, f"fps={canvas.frame_rate}:start_time=0"]
    if not picture.names_its_colours:
        # Players take such a picture for HD or SD by its size, whereas FFmpeg always takes it for SD.
        filters.append(f"setparams=colorspace={'bt709' if min(picture.width, picture.height) > 576 else 'smpte170m'}")
    colours = "out_range=tv:out_color_matrix=bt709"
    if picture.is_hdr:
        colours += ":out_primaries=bt709:out_transfer=bt709:intent=perceptual"
    if canvas.crops:
        filters.append(f"crop='min(iw,ih*9/16/sar)':'min(ih,iw*sar*16/9)':(iw-ow)*{focus:.4f}")
        filters.append(f"scale={size}:{colours},format=yuv420p")
    else:
        fit = "force_original_aspect_ratio=decrease:force_divisible_by=2:reset_sar=1"
        filters.append(f"scale={size}:{fit}:{colours},format=yuv420p,pad={size}:-1:-1")
    return ",".join([*filters, "setsar=1", REEL_COLOURS])
