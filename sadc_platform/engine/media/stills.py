"""Single pictures from a recording."""

from collections.abc import Iterator
from contextlib import suppress

import av
from av.container import InputContainer
from PIL.Image import Image

from sadc_platform.engine.media.container import open_recording, read_packets
from sadc_platform.engine.media.probe import Recording


def still(recording: Recording, seconds: float, *, longest_side: int) -> Image | None:
    """Return the keyframe near a time, upright and with square pixels, or None if no picture decodes."""
    if recording.picture is None:
        return None
    with open_recording(recording.path) as container, suppress(av.FFmpegError):
        stream = next(stream for stream in container.streams.video if stream.index == recording.picture.stream)
        if seconds > 0:
            container.seek(int((seconds + recording.origin) * av.time_base))
        for frame in _frames(container, stream):
            width = frame.width * float(stream.sample_aspect_ratio or 1)
            size = even_size(width, frame.height, longest_side=longest_side)
            image: Image = frame.reformat(*size, "rgb24").to_image()  # type: ignore[no-untyped-call]
            return image.rotate(frame.rotation, expand=True)
    return still(recording, 0, longest_side=longest_side) if seconds > 0 else None


def even_size(width: float, height: float, *, longest_side: int) -> tuple[int, int]:
    """Shrink a size to fit, in the even numbers that H.264 needs."""
    scale = min(longest_side / max(width, height, 1), 1)
    return max(2 * round(width * scale / 2), 2), max(2 * round(height * scale / 2), 2)


def _frames(container: InputContainer, stream: av.VideoStream) -> Iterator[av.VideoFrame]:
    for packet in read_packets(container, stream):
        with suppress(av.FFmpegError):
            yield from stream.codec_context.decode(packet)
