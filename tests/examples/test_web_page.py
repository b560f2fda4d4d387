"""The example's web page: its protocol module in Node, and the whole page in Chromium."""

import http.client
import os
import re
import shutil
import signal
import subprocess
from urllib.parse import urlsplit

import pytest

from support.example_server import EXAMPLE
from support.tools import ROOT, needs


@pytest.fixture(scope="session")
def web(built_once):
    """A copy of the page with its packages, and with the scripts that test it."""
    needs("node", "npm")

    def install(folder):
        without_packages = shutil.ignore_patterns("node_modules")
        shutil.copytree(EXAMPLE / "web", folder, ignore=without_packages, dirs_exist_ok=True)
        for script in (ROOT / "tests/examples").glob("*.mjs"):
            shutil.copy(script, folder)
        flags = ["--ignore-scripts", "--prefer-offline", "--no-audit", "--no-update-notifier"]
        done = subprocess.run(["npm", "ci", *flags], cwd=folder, capture_output=True, text=True)
        if done.returncode != 0:
            pytest.skip(f"npm could not install the packages:\n{done.stderr}")

    return built_once("example-web-page", install)


@pytest.fixture
def demo(make, built_example, web):
    """The address that `make demo` prints."""
    needs("qemu-system-arm")
    folder = built_example("stm32-server", "qemu")
    command = make("stm32-server", folder, "demo", "PORT=0", f"WEB={web}")
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, text=True, start_new_session=True, **pipes) as process:
        try:
            yield re.search(r"http://127\.0\.0\.1:\S+", process.stdout.readline())[0]
        finally:
            os.killpg(process.pid, signal.SIGKILL)


def run_script(script, *arguments):
    done = subprocess.run(["node", script, *arguments], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "done\n"), done.stderr


@pytest.mark.slow
def test_the_protocol_module_runs_in_node(web, host):
    run_script(web / "protocol_in_node.mjs", *host.command(button=True))


@pytest.mark.slow
def test_a_person_can_use_the_page(web, demo, tmp_path):
    needs("chromium")
    run_script(web / "page_in_chromium.mjs", shutil.which("chromium"), demo, tmp_path)


@pytest.mark.slow
def test_the_demo_gives_its_serial_line_only_to_its_own_page(demo):
    address = urlsplit(demo).netloc
    headers = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
    headers["Sec-WebSocket-Key"] = "A" * 22 + "=="
    for origin, status in ((f"http://{address}", 101), ("null", 401)):
        connection = http.client.HTTPConnection(address)
        connection.request("GET", "/serial", headers=headers | {"Origin": origin})
        assert connection.getresponse().status == status
        connection.close()
