"""The paper's way to go through a new match: `python paper_way.py MATCH`.

The video becomes an mp3, each 60 s window a mel spectrogram picture, and each picture one ResNet-50 prediction.
The network's weights are random, which costs the same time as trained ones and needs no download.
"""

import sys
import tempfile
from pathlib import Path

import keras
import librosa
import matplotlib.pyplot as plt
import numpy as np
from moviepy import VideoFileClip

WINDOW_SECONDS = 60

model = keras.Sequential(
    [
        keras.applications.ResNet50(include_top=False, weights=None, input_shape=(256, 256, 3)),
        keras.layers.GlobalAveragePooling2D(),
        keras.layers.Dense(256, activation="relu"),
        keras.layers.Dropout(0.5),
        keras.layers.Dense(2, activation="softmax"),
    ]
)

with tempfile.TemporaryDirectory() as folder, VideoFileClip(sys.argv[1]) as video:
    mp3, png = Path(folder, "match.mp3"), Path(folder, "window.png")
    video.audio.write_audiofile(mp3, logger=None)
    sound, rate = librosa.load(mp3)
    for start in range(0, int(video.duration), WINDOW_SECONDS):
        mel = librosa.feature.melspectrogram(y=sound[start * rate : (start + WINDOW_SECONDS) * rate], sr=rate)
        librosa.display.specshow(librosa.power_to_db(mel, ref=np.max), sr=rate)
        plt.savefig(png)
        plt.close()
        picture = keras.utils.img_to_array(keras.utils.load_img(png, target_size=(256, 256)))
        print(start, model.predict(keras.applications.resnet50.preprocess_input(picture[None]), verbose=0).argmax())
