"""The compose file's commands and its nginx file, on PostgreSQL, Redis and S3."""

import re
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import psycopg
import requests

from sadc_platform import locks
from tests.support.recordings import ffmpeg
from tests.support.server import SADC, TEAM, Server, tus_metadata, wait_for

TUS = {"Tus-Resumable": "1.0.0"}
RESULTS = """SELECT file_name, content_hash, scores, file FROM matches_part p
    JOIN detection_prediction ON detection_prediction.part_id = p.id
    JOIN matches_featurefile ON matches_featurefile.part_id = p.id WHERE file_name LIKE 'round-%'"""


def settle(site):
    wait_for(lambda: not site.query("SELECT id FROM jobs_job WHERE status IN ('queued', 'running')"))
    assert site.query("SELECT kind, error FROM jobs_job WHERE status != 'done'") == []


def test_each_health_check_passes_and_nothing_is_kept_outside_the_services(cluster, short_clip):
    cluster.upload(cluster.session, short_clip)
    settle(cluster)
    for command in cluster.commands:
        wait_for(lambda command=command: subprocess.run(command.health_check).returncode == 0)
        assert [*command.data.glob("files/*"), *command.data.glob("queue/*"), *command.data.glob("*.sqlite3")] == []
    roles = [role for (role,) in cluster.query("SELECT role FROM jobs_process")]
    assert [roles.count(role) for role in ("web", "analysis", "training", "sweeper")] == [2, 2, 1, 1]


def test_an_upload_resumes_through_nginx_against_another_web_server(cluster, match_video, tmp_path):
    recording = ffmpeg(tmp_path / "long.wav", "-i", match_video, "-ar 32000 -ac 2")
    content, session, (first, second) = recording.read_bytes(), cluster.session, cluster.webs

    def patch(start, stop):
        place = {"Upload-Offset": str(start), "Content-Type": "application/offset+octet-stream"}
        return session.patch(url, content[start:stop], headers=TUS | place)

    second.stop()
    about = {"Upload-Length": str(len(content)), "Upload-Metadata": tus_metadata(filename=recording.name)}
    url = cluster.url + session.post(f"{cluster.url}/teams/{TEAM}/uploads/", headers=TUS | about).headers["Location"]
    assert patch(0, 11_000_000).status_code == 204
    doomed = first.descendants()
    for process in doomed:
        process.suspend()
    first.stop(signal.SIGKILL)
    for process in doomed:
        process.kill()
    second.start()
    assert session.head(url, headers=TUS).headers["Upload-Offset"] == "11000000"
    assert "SADC-Match" in patch(11_000_000, None).headers
    first.start()
    settle(cluster)
    [(name,)] = cluster.query("SELECT original FROM matches_part WHERE file_name = 'long.wav'")
    files = cluster.files()
    assert files[name] == content
    assert [each for each in files if each.startswith(name)] == [name]


def test_two_workers_share_a_batch_and_give_the_same_results_as_one(cluster, season, tmp_path):
    def results(site):
        files = site.files()
        return {
            (name, digest, bytes(scores), files[features]) for name, digest, scores, features in site.query(RESULTS)
        }

    def have_both_worked():
        ids = [cluster.upload(cluster.session, path).split("/")[-2] for path in season]
        settle(cluster)
        return all(any(f"analyse of {each}" in worker.log for each in ids) for worker in cluster.workers)

    wait_for(have_both_worked)
    alone = Server(tmp_path, services=None)
    subprocess.run([*SADC, "add", "--team", TEAM, *season], env=alone.environment, check=True, capture_output=True)
    assert len(results(alone)) == len(season)
    assert results(cluster) == results(alone)
    [(job,)] = cluster.query("SELECT id FROM jobs_job ORDER BY created_at DESC LIMIT 1")
    assert re.search(rf"job={job} attempt=1: Done", cluster.log)


def test_playback_gives_out_no_link_to_the_store_and_stops_with_the_viewers_access(cluster, match_video):
    admin, viewer = cluster.session, cluster.new_session()
    match = cluster.upload(admin, match_video)
    settle(cluster)
    members = admin.post(f"{cluster.url}/teams/{TEAM}/invitations/", {"role": "viewer", "days": 1}).text
    viewer.get(link := re.search(r'https://[^"]+/join/[^"]+', members)[0])
    person = {"name": "Coach", "email": "coach@example.org", "password": "a long password"}
    viewer.post(link, person, headers={"X-CSRFToken": viewer.cookies["sadc_csrf"]}).raise_for_status()
    url = cluster.url + viewer.get(f"{match}sources").json()["parts"][0]["url"]

    played = viewer.get(url, headers={"Range": "bytes=1000-"}, allow_redirects=False)
    assert (played.status_code, played.content) == (206, match_video.read_bytes()[1000 : 1000 + 2 * 2**20])
    [(membership,)] = cluster.query("SELECT id FROM accounts_membership WHERE role = 'viewer'")
    admin.post(f"{cluster.url}/members/{membership}/remove/")
    assert viewer.get(url, headers={"Range": "bytes=2000-"}).status_code == 404
    wait_for(lambda: "/join/..." in cluster.nginx.log)
    assert link.split("/")[-2] not in cluster.nginx.log


def test_plain_http_is_sent_to_https_and_metrics_are_only_for_the_inside(cluster):
    plain = requests.get(f"http://127.0.0.1:{cluster.plain_port}/teams/a/?q=1", allow_redirects=False)
    assert (plain.status_code, plain.headers["Location"]) == (308, f"{cluster.url}/teams/a/?q=1")
    token = {"Authorization": f"Bearer {cluster.environment['SADC_METRICS_TOKEN']}"}
    assert cluster.new_session().get(f"{cluster.url}/metrics", headers=token).status_code == 404
    inside = requests.get(f"http://127.0.0.1:{cluster.webs[0].port}/metrics", headers=token | {"Host": "web:8000"})
    assert 'sadc_workers{queue="training"} 1' in inside.text


def test_a_team_whose_turn_is_held_is_told_to_try_again_and_holds_up_no_other_request(cluster):
    def start_upload(_):
        about = {"Upload-Length": "9", "Upload-Metadata": tus_metadata(filename="a.mp4")}
        with cluster.new_session() as session:
            session.cookies.update(cluster.session.cookies)
            return session.post(
                f"{cluster.url}/teams/{TEAM}/uploads/", headers={**cluster.session.headers, **TUS, **about}
            ).status_code

    [(team,)] = cluster.query("SELECT id FROM accounts_team")
    with psycopg.connect(cluster.environment["DATABASE_URL"]) as holder, ThreadPoolExecutor(60) as pool:
        holder.execute("SELECT pg_advisory_xact_lock(%s)", [locks._key("team", team)])
        statuses = pool.map(start_upload, range(60))
        wait_for(lambda: cluster.query("SELECT pid FROM pg_locks WHERE NOT granted"))
        wait_for(cluster.is_healthy)
        assert set(statuses) == {503}
    assert start_upload(None) == 201
