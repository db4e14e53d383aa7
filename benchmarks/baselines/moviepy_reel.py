"""A reel as MoviePy's documentation makes one: `python moviepy_reel.py MATCH REEL SECONDS START...`."""

import sys

from moviepy import VideoFileClip, concatenate_videoclips

match, reel, seconds, *starts = sys.argv[1:]
with VideoFileClip(match) as video:
    clips = [video.subclipped(float(start), float(start) + float(seconds)) for start in starts]
    concatenate_videoclips(clips).write_videofile(reel)
