"""The app as others install and host it."""

import asyncio
import re
import shutil
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest
from hatchling.build import build_wheel
from playwright.sync_api import expect

from benchmarks import harness
from benchmarks.client import visiting

ROOT = Path(__file__).parents[2]


def test_the_wheel_serves_a_deep_link_on_a_cold_server_to_localhost_only(
    visit, tmp_path, monkeypatch
):
    monkeypatch.chdir(ROOT)
    with zipfile.ZipFile(tmp_path / build_wheel(str(tmp_path))) as wheel:
        wheel.extractall(installed := tmp_path / "installed")
    assert {path.name for path in installed.iterdir() if "dist-info" not in path.name} == {
        "gmm_app",
        "gmm_core",
    }
    monkeypatch.setenv("PYTHONPATH", str(installed))
    where = [sys.executable, "-c", "import gmm_app; print(gmm_app.SITE)"]
    assert str(installed) in subprocess.check_output(where, cwd=tmp_path, text=True)

    with harness.serving(cwd=tmp_path) as server:
        page = visit("em_2d?data=penguins&step=4&lang=zh", site=server.url)
        expect(page.locator(".gmm-phase")).to_have_text("M 步 2")
        sockets = psutil.Process(server.pid).net_connections()
        assert {socket.laddr.ip for socket in sockets} == {"127.0.0.1"}


@contextmanager
def nginx(folder, replicas):
    """The configuration that docs/hosting.md prints, on free ports."""
    (config,) = re.findall(r"```nginx\n(.*?)```", (ROOT / "docs/hosting.md").read_text(), re.S)
    port, addresses = harness.free_port(), iter(server.url.split("/")[2] for server in replicas)
    config = re.sub(r"127\.0\.0\.1:850\d", lambda _: next(addresses), config)
    config = config.replace("listen 80;", f"listen 127.0.0.1:{port};")
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    scratch = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
    main = "daemon off; master_process off; pid nginx.pid; events {}"
    (folder / "nginx.conf").write_text(f"{main} http {{ access_log off; {scratch} {config} }}")
    process = subprocess.Popen(["nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr"])
    try:
        harness.wait_for(f"http://127.0.0.1:{port}/gmm/_stcore/health", process)
        yield f"http://127.0.0.1:{port}/gmm"
    finally:
        process.kill()
        process.wait()


@pytest.mark.skipif(not shutil.which("nginx"), reason="needs nginx")
def test_two_replicas_under_a_sub_path_behind_nginx(visit, tmp_path, cases):
    with (
        harness.serving(base_path="gmm") as first,
        harness.serving(base_path="gmm") as second,
        nginx(tmp_path, [first, second]) as site,
    ):
        page = visit("", site=site)
        page.get_by_role("link", name="Step through EM").click()
        page.wait_for_url("**/gmm/em_2d")
        expect(page.locator(harness.PLAYER)).to_contain_text("K-means")
        page.get_by_role("link", name="Home").click()
        page.get_by_role("link", name="Bring your own data").click()
        # An upload and a download are requests of their own, which must reach the same replica.
        page.locator("input[type=file]").first.set_input_files(ROOT / "gmm_app/data/faithful.csv")
        expect(page.locator(harness.PLAYER)).to_contain_text("eruptions")
        page.get_by_role("button", name="Share").click()
        with page.expect_download() as download:
            page.get_by_role("button", name="hand-out").click()
        assert download.value.path().stat().st_size > 1_000_000


def test_a_large_upload_is_not_spooled_to_disk(tmp_path):
    log, file = tmp_path / "temporary files", tmp_path / "large.csv"
    file.write_text("a,b\n" + "".join(f"{i % 97}.123456,{i % 89}.654321\n" for i in range(70_000)))
    assert file.stat().st_size > 2**20
    program = f"""
import tempfile
from gmm_app.cli import main
original = tempfile.TemporaryFile
tempfile.TemporaryFile = lambda *a, **k: open({str(log)!r}, "w").close() or original(*a, **k)
main()
"""

    async def upload(url):
        async with visiting(url, "your_data") as client:
            await client.run()
            return await client.upload(file.name, file.read_bytes())

    with harness.serving([sys.executable, "-c", program, "--no-browser"]) as server:
        # Playwright may have an event loop on this thread.
        change = ThreadPoolExecutor().submit(asyncio.run, upload(server.url)).result()
    assert change.file_uploader_state_value.uploaded_file_info and not log.exists()


def test_a_page_comes_back_as_it_was_after_the_server_restarts(visit):
    port = harness.free_port()
    with harness.serving(port=port) as server:
        page = visit("em_2d?data=faithful", site=server.url)
        page.get_by_role("button", name="New start").click()
        page.wait_for_url("**start_seed=1")
        harness.settled(page)
        for _ in range(4):
            page.keyboard.press("ArrowRight")
        page.wait_for_url("**step=4")
        address, sentence = page.url, page.locator(".gmm-sentence").inner_text()
    with harness.serving(port=port):
        page.get_by_role("button", name="New start").click()  # the new server's first news
        expect(page.locator(harness.PLAYER)).to_have_attribute(
            "data-drawing", re.compile("[3-9]"), timeout=60_000
        )
        expect(page.locator(".gmm-sentence")).to_have_text(
            sentence, use_inner_text=True, timeout=60_000
        )
        page.wait_for_url(address)
