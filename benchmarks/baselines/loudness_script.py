"""The usual highlight script: `python loudness_script.py MATCH [REEL]`.

It prints the loudest seconds, and with REEL cuts 15 s around each of the top twelve.
"""

import sys

import numpy as np
from moviepy import AudioFileClip, VideoFileClip, concatenate_videoclips

with AudioFileClip(sys.argv[1]) as sound:
    loudness = np.array([np.sqrt(np.mean(chunk**2)) for chunk in sound.iter_chunks(chunk_duration=1, fps=sound.fps)])

peaks = []
for second in np.argsort(-loudness):
    if len(peaks) < 12 and all(abs(second - peak) > 30 for peak in peaks):
        peaks.append(int(second))
print(*peaks)

if sys.argv[2:]:
    with VideoFileClip(sys.argv[1]) as video:
        clips = [video.subclipped(max(peak - 8, 0), min(peak + 7, video.duration)) for peak in sorted(peaks)]
        concatenate_videoclips(clips).write_videofile(sys.argv[2], logger=None, temp_audiofile=sys.argv[2] + ".mp3")
