"""What the clubs do meanwhile."""

import itertools
import random
import time

from sadc_platform.engine.generated.match import write_match
from sadc_platform.engine.generated.script import write_script
from tests.support.labelled import write_script_labels
from tests.support.recordings import ffmpeg
from tests.support.waiting import wait_for

BACKLOG = 20
# Long enough for the jobs behind it to be sent again three times.
TRAINING_SECONDS = 80


class Work:
    def __init__(self, client, folder):
        self.client, self.folder, self.reels, self.analysed = client, folder, [], []
        self.scripts = {folder / f"round-{number}.m4a": write_script(number, 180) for number in range(4)}
        for path, script in self.scripts.items():
            write_match(script, path, size=None, sample_rate=16_000)
        write_match(write_script(9, 120), video := folder / "video.mp4", size=(256, 144))
        self.recordings = [
            video,
            ffmpeg(folder / "camcorder.ts", "-t 60 -i", video, "-c:v mpeg2video -c:a ac3"),
            ffmpeg(folder / "long.wav", "-stream_loop 5 -i", video, "-vn -ar 8000 -ac 1"),
        ]

    def add_match(self, path):
        match_id = self.client.upload(path)
        self.client.finish(self.client.call("GET", f"matches/{match_id}/").json()["job"])
        self.analysed.append(match_id)
        return match_id

    def add_labelled_match(self, path):
        name = self.client.uploads[self.add_match(path)][1]
        labels = write_script_labels(self.folder / f"{name}.csv", {name: self.scripts[path]}).read_bytes()
        self.client.finish(self.client.call("POST", "imports/", files={"file": ("labels.csv", labels)}).json()["job"])

    def upload_and_cut(self, number, is_enough):
        """Each turn is an analysis and a reel, and for the camcorder's file two conversions."""
        for turn, path in enumerate(itertools.cycle(self.recordings[number:] + self.recordings[:number])):
            if is_enough():
                return
            reel = self.client.post("reels/", match=self.add_match(path), length_seconds=30, fades=turn % 4 == 3)
            if reel["pending"]:
                self.client.finish(reel["pending"]["job"])
            self.reels.append(reel["id"])

    def mark(self, is_over):
        chance = random.Random(0)
        while not is_over():
            self.client.mark(chance.choice(self.analysed[len(self.scripts) :] or self.analysed), chance.uniform(5, 55))
            time.sleep(0.25)

    def train(self):
        self.client.finish(self.client.post("runs/", window_seconds=10, epochs=3)["job"])

    def hold_a_backlog_behind_training(self):
        """Return the seconds that an upload took to be analysed while the training queue was held up."""

        def status(job):
            return self.client.call("GET", f"jobs/{job['id']}/").json()["status"]

        # Each takes under a minute on matches as short as these.
        runs = [
            self.client.post("runs/", kind="resnet50", window_seconds=2, epochs=500, seed=seed)["job"]
            for seed in range(20)
        ]
        wait_for(lambda: status(runs[0]) == "running", 240)
        began = time.monotonic()
        backlog = [self.client.post("reports/", window_seconds=5 + each)["job"] for each in range(BACKLOG)]
        asked = time.monotonic()
        self.add_match(self.recordings[0])
        seconds = time.monotonic() - asked
        time.sleep(max(began + TRAINING_SECONDS - time.monotonic(), 0))
        assert {status(job) for job in (runs[-1], *backlog)} == {"queued"}
        for job in reversed(runs):
            self.client.post(f"jobs/{job['id']}/cancel/")
        for job in backlog:
            self.client.finish(job)
        return seconds
