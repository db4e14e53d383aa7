import signal
import socket
from urllib.parse import urlsplit

import psutil
import pytest
import requests

from tests.support.recordings import ffmpeg
from tests.support.server import EMAIL, PASSWORD, TEAM, Server, is_alive, tus_metadata, wait_for


@pytest.fixture
def server(tmp_path):
    with Server(tmp_path) as running:
        yield running


@pytest.fixture(scope="module")
def long_sound(long_sound):
    """As WAV, which needs no playback copy."""
    return ffmpeg(long_sound.with_suffix(".wav"), "-i", long_sound, "-ar 16000 -ac 1")


def freeze_in_mid_job(server, session, path):
    """Upload a match, and suspend its worker once it is decoding, so that the test cannot lose a race with it."""
    processes = wait_for(lambda: (found := server.worker("analysis"))[1:] and found)
    url = server.upload(session, path)
    wait_for(lambda: list((server.data / "scratch").iterdir()))
    processes[1].suspend()
    assert server.query("SELECT status FROM jobs_job") == [("running",)]
    return url, processes


def assert_one_whole_result(server, session, url, *, deaths):
    wait_for(lambda: server.query("SELECT status FROM jobs_job") == [("done",)])
    assert server.query("SELECT attempt, deaths FROM jobs_job") == [(2, deaths)]
    assert server.query("SELECT count(*) FROM detection_prediction") == [(1,)]
    assert server.query("SELECT count(*) FROM detection_predictedmoment WHERE score >= 0.5") == [(80,)]
    assert "Key moments" in session.get(url).text
    wait_for(lambda: not server.query("SELECT id FROM jobs_sparefile"))
    assert sorted(name[-4:] for name in server.files()) == [".jpg", ".npy", ".wav"]
    wait_for(lambda: not list((server.data / "scratch").iterdir()))


def test_kill_9_of_a_worker_in_mid_job_gives_one_whole_result(server, long_sound):
    session = server.set_up()
    url, processes = freeze_in_mid_job(server, session, long_sound)
    processes[0].kill()
    assert_one_whole_result(server, session, url, deaths=1)
    assert not any(map(is_alive, processes))


def test_kill_9_of_the_server_and_its_worker_then_a_restart_gives_one_whole_result(server, long_sound):
    session = server.set_up()
    url, processes = freeze_in_mid_job(server, session, long_sound)
    everything = server.descendants()
    processes[1].kill()
    server.stop(signal.SIGKILL)
    wait_for(lambda: not any(map(is_alive, everything)))
    server.start()
    assert_one_whole_result(server, session, url, deaths=1)


def test_ctrl_c_stops_everything_and_hands_the_job_back(server, long_sound):
    session = server.set_up()
    url, processes = freeze_in_mid_job(server, session, long_sound)
    everything = server.descendants()
    server.process.send_signal(signal.SIGINT)
    wait_for(lambda: "Stopping" in server.log)
    processes[1].resume()
    assert server.process.wait(60) == 0
    assert server.query("SELECT status FROM jobs_job") == [("queued",)]
    wait_for(lambda: not any(map(is_alive, everything)))
    server.start()
    assert_one_whole_result(server, session, url, deaths=0)
    assert server.log.count("/setup/") == 1
    assert server.stop(signal.SIGTERM) == 0
    assert "Traceback" not in server.log


def test_a_worker_whose_idle_pool_process_is_killed_takes_jobs_again(server, short_clip):
    session = server.set_up()
    server.upload(session, short_clip)
    wait_for(lambda: server.query("SELECT status FROM jobs_job") == [("done",)])
    pool_process = server.worker("analysis")[1]
    wait_for(lambda: not pool_process.cpu_percent(0.3))
    pool_process.kill()
    server.upload(session, short_clip)
    assert wait_for(lambda: server.query("SELECT status FROM jobs_job") == [("done",)] * 2)


def test_a_request_cut_off_in_mid_body_keeps_what_arrived_and_other_hosts_are_refused(server):
    session, tus = server.set_up(), {"Tus-Resumable": "1.0.0"}
    about = {"Upload-Length": "900000", "Upload-Metadata": tus_metadata(filename="a.mp4")}
    path = session.post(f"{server.url}/teams/{TEAM}/uploads/", headers=tus | about).headers["Location"]
    place = {"Upload-Offset": "0", "Content-Type": "application/offset+octet-stream", "Host": "127.0.0.1"}
    request = session.prepare_request(requests.Request("PATCH", server.url + path, tus | place, data=b"x" * 900_000))
    with socket.create_connection(("127.0.0.1", server.port)) as connection:
        head = "".join(f"{name}: {value}\r\n" for name, value in request.headers.items())
        connection.sendall(f"PATCH {path} HTTP/1.1\r\n{head}\r\n".encode() + b"x" * 300_000)
    wait_for(lambda: session.head(server.url + path, headers=tus).headers["Upload-Offset"] == "300000")
    assert requests.get(server.url, headers={"Host": "rebound.test"}).status_code == 400


def test_a_busy_port_is_named(sadc):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = sadc("serve", "--port", port)
    assert result.returncode == 1
    assert result.stderr.startswith(f"Error: Cannot listen on 127.0.0.1:{port}: Address already in use.")


def test_listening_on_every_address_takes_any_host_name_and_puts_none_of_them_in_links(tmp_path):
    with Server(tmp_path, host="0.0.0.0") as server:
        page = requests.get(server.url, headers={"Host": f"club-laptop.test:{server.port}"})
        assert page.status_code == 200
    own = {entry.address for entries in psutil.net_if_addrs().values() for entry in entries}
    assert urlsplit(server.setup_link).hostname in own


def test_a_public_address_works_through_a_proxy_that_ends_tls(tmp_path):
    with Server(tmp_path, SADC_PUBLIC_URL="https://sadc.example.org/") as server:
        assert server.setup_link.startswith("https://sadc.example.org/setup/")
        url = server.url + urlsplit(server.setup_link).path
        [cookie] = requests.get(url).cookies
        proxied = {
            "Origin": "https://sadc.example.org",
            "Cookie": f"sadc_csrf={cookie.value}",
            "X-CSRFToken": cookie.value,
        }
        form = {"email": EMAIL, "password": PASSWORD, "team_name": "Club"}
        reply = requests.post(url, form, headers=proxied, allow_redirects=False)
        assert (cookie.secure, reply.status_code, reply.headers["Location"]) == (True, 302, "/")
