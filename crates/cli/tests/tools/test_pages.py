"""The reports in Chromium. Set SCANLORE_SCREENSHOTS to a folder to see them."""

import csv
import json
import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from surveys import survey

PICTURE = "() => new Promise(done => requestAnimationFrame(() => setTimeout(done))).then(() => view.toDataURL())"
HOSTILE = "=<img src=x onerror=alert(1)>"


@pytest.fixture
def page(request):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page, faults = browser.new_page(viewport={"width": 1440, "height": 900}), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda sent: sent.url.startswith(("file:", "data:", "blob:")) or faults.append(sent.url))
        page.on(
            "dialog", lambda dialog: (dialog.type == "beforeunload" or faults.append(dialog.message), dialog.accept())
        )
        yield page
        if folder := os.environ.get("SCANLORE_SCREENSHOTS"):
            page.screenshot(path=f"{folder}/{request.node.name}.png")
        browser.close()
    assert not faults


def test_from_tiles_through_naming_to_an_inventory(desk, street, page):
    (desk / "tiles").mkdir()
    survey(street[street[:, 0] < 50]).write(desk / "tiles" / f"{HOSTILE}.laz")
    survey(street[street[:, 0] >= 50]).write(desk / "tiles/east.laz")
    desk.json("discover tiles --out out")
    page.goto((desk / "out/report.html").as_uri())
    expect(page.locator("#sample")).to_contain_text("2 tiles: a sample of")

    cards = page.locator(".card")
    cards.first.locator(".name").click()
    for name in ("ground", "Wall", HOSTILE, " wall"):
        page.keyboard.type(f"{name}\n")
    expect(cards.nth(3)).to_contain_text("merged with 2")
    cards.nth(4).locator(".merge").click()
    cards.nth(4).locator(".merge").select_option(label=HOSTILE)
    page.keyboard.press("Escape")
    cards.nth(5).locator(".hide").check()
    page.reload()
    expect(page.locator("#progress")).to_contain_text("6 of")
    with page.expect_download() as download:
        page.click("#save")
    download.value.save_as(desk / "named.json")
    expect(page.locator("#progress")).not_to_contain_text("not saved")
    saved = json.loads((desk / "named.json").read_text())["classes"]
    assert [entry["name"] for entry in saved[:6]] == ["ground", "Wall", HOSTILE, "wall", HOSTILE, ""]

    classes = desk.json("classify --catalogue named.json tiles --out labelled")["classes"]
    assert [row["rank"] for row in classes[:4]] == [1, 2, 3, 7]
    desk.json("export out --catalogue named.json --out first")
    desk.json("export labelled --out second")
    assert (desk / "first/inventory.csv").read_text() == (desk / "second/inventory.csv").read_text()
    names = {row["class"] for row in csv.DictReader((desk / "first/inventory.csv").open())}
    assert {"Wall", f"'{HOSTILE}"} <= names and not {"wall", "class 5", "class 6"} & names


def test_the_view_turns_recolours_and_tells_of_an_instance(desk, demo, page):
    page.goto((demo / "report.html").as_uri())
    pictures = [page.evaluate(PICTURE)]
    for colouring in ("instance", "level0", "level2", "class"):
        page.select_option("#colouring", colouring)
        pictures.append(page.evaluate(PICTURE))
    assert pictures.pop() == pictures[0]
    page.mouse.move(400, 500)
    page.mouse.down()
    page.mouse.move(460, 480, steps=3)
    page.mouse.up()
    pictures.append(page.evaluate(PICTURE))
    page.mouse.wheel(0, -300)
    page.wait_for_function("before => viewer.canvas.toDataURL() !== before", arg=pictures[-1])
    assert len(set(pictures)) == 5

    # A thumbnail brings its instance to the middle, where a click must find it again.
    page.locator(".card").nth(1).locator(".thumbnails button").first.click()
    told = page.locator("#picked").inner_text()
    page.evaluate(PICTURE)
    x, y = page.evaluate("""() => {
        const pixels = [...viewer.raster.owners.keys()].filter(at => viewer.colours[viewer.raster.owners[at]] === lit);
        const at = pixels[pixels.length >> 1];
        return [at % view.width, Math.floor(at / view.width)];
    }""")
    page.select_option("#colouring", "instance")
    expect(page.locator("#picked")).to_be_hidden()
    page.click("#view", position={"x": x, "y": y})
    assert page.locator("#picked").inner_text().split("\n")[1:] == told.split("\n")[1:]
    instance = int(told.split(":")[0].split()[1])
    assert f"{(demo.ply('clouds/generated-street.ply')['instance'] == instance).sum():,} points" in told


def test_file_names_stay_text(desk, street, page):
    for name in (HOSTILE, "<!--<script>"):
        street.astype("f4").tofile(desk / f"{name}.bin")
    desk.json("discover . --out out --preset paper")
    page.goto((desk / "out/report.html").as_uri())
    page.select_option("#cloud", label=f"{HOSTILE}.bin")
    expect(page.locator("#sample")).to_contain_text(f"{HOSTILE}.bin")


def test_the_slider_and_the_plots_follow_each_other(demo, page):
    page.goto((demo / "tracked/report.html").as_uri())
    page.locator("#slider").fill("5")
    frame = page.locator("#film figure:visible")
    expect(frame).to_contain_text("Frame 5")
    expect(frame).to_contain_text("mug found")
    assert frame.locator("img").evaluate("image => image.naturalWidth") == 640
    page.select_option("#object", index=1)
    plots = page.locator(".plot:visible")
    expect(plots).to_have_count(4)
    plots.first.locator("circle").last.click()
    expect(frame).to_contain_text("Frame 11")


def test_the_search_has_its_map_and_plots(demo, page):
    page.goto((demo / "search/report.html").as_uri())
    expect(page.locator(".map")).to_be_visible()
    expect(page.locator(".plot")).to_have_count(2)
