"""Check afterwards that nothing was lost, done twice, or left half done."""

import hashlib
import json
import re
import subprocess
from collections import Counter, defaultdict
from zipfile import ZipFile

from sadc_platform.engine.media.decode import SAMPLE_RATE, decode_sound
from sadc_platform.engine.media.probe import probe
from tests.support.server import SADC
from tests.support.waiting import wait_for


def audit(site, client, work, environment):
    files = _whole_store(site, work.folder, environment)
    _uploads_survive_with_equal_results(site, client, files)
    stored = {str(each).replace("-", ""): at for each, at in site.query("SELECT id, time FROM annotations_mark")}
    lost = [each for each, at in client.marks.items() if abs(stored.get(each.replace("-", ""), -1) - at) > 0.001]
    assert not lost, f"marks lost: {lost}"
    _reels_play_to_their_end(client, work)
    _each_result_was_published_once(site, client, work)


def _whole_store(site, folder, environment):
    """A backup fails if a row names a file that is not there, and holds no file that nothing names."""
    wait_for(lambda: not site.query("SELECT id FROM jobs_sparefile"))
    subprocess.run([*SADC, "backup", folder / "backup.zip"], env=environment, check=True, capture_output=True)
    files, named = site.files(), json.loads(ZipFile(folder / "backup.zip").read("manifest.json"))["sha256"]
    assert files.keys() == named.keys(), f"orphans: {files.keys() - named.keys()}"
    return files


def _uploads_survive_with_equal_results(site, client, files):
    originals = dict(site.query("SELECT file_name, original FROM matches_part"))
    assert len(originals) == len(client.uploads) == len(site.query("SELECT id FROM matches_match"))
    assert not site.query("SELECT id FROM matches_part WHERE playback = ''")
    results = defaultdict(set)
    for match_id, (path, name, digest) in client.uploads.items():
        assert hashlib.sha256(files[originals[name]]).hexdigest() == digest, f"{name} has changed"
        results[path].add(client.call("GET", f"matches/{match_id}/moments/?detector=excitement").text)
    assert {len(each) for each in results.values()} == {1}, "one recording gave different moments"


def _reels_play_to_their_end(client, work):
    for reel_id in work.reels:
        (path := work.folder / "reel.mp4").write_bytes(client.call("GET", f"reels/{reel_id}/file/").content)
        seconds = sum(block.samples.shape[1] for block in decode_sound(probe(path))) / SAMPLE_RATE
        promised = client.call("GET", f"reels/{reel_id}/").json()["finished"]["duration"]
        assert promised > 5
        assert abs(seconds - promised) < 0.2, f"reel {reel_id} lasts {seconds} s of {promised}"


def _each_result_was_published_once(site, client, work):
    """A webhook's message is written in the commit that publishes a result, so a second one would show."""
    messages = [json.loads(body) for (body,) in site.query("SELECT body FROM jobs_delivery")]
    published = Counter(each["data"][each["type"].partition(".")[0]] for each in messages)
    assert {published[each] for each in (*client.uploads, *work.reels)} == {*published.values()} == {1}
    assert {*Counter(re.findall(r"job=(\S+) attempt=\d+: Done", site.log)).values()} == {1}
    assert site.query("SELECT DISTINCT kind, status FROM jobs_job WHERE status != 'done'") == [("train", "cancelled")]
