import shutil

import psutil
from playwright.sync_api import expect

from ncdcore import Project
from ncdcore.files.locations import APP_FOLDER
from tests.browser.steps import button, go, name, open_category, told


def test_a_project_from_a_folder_under_plain_streamlit(page, server, few_images, tmp_path):
    (few_images / "empty.png").touch()
    (few_images / "labels.csv").write_text("path;label\n0000.png;boot\n")
    port = f"--server.port={server.port}"
    server.run("streamlit", "run", APP_FOLDER / "app.py", port, "--server.headless=true")
    page.goto("/map")
    page.get_by_text("Choose your images").click()

    field = page.get_by_label("Folder or zip of images")
    field.fill(str(tmp_path / "nowhere"))
    field.press("Enter")
    expect(page.get_by_text("does not exist")).to_be_visible()
    field.fill(f'"{few_images}"')
    field.press("Enter")
    expect(page.get_by_text("1 labelled, in 1 class")).to_be_visible()
    page.get_by_role("button", name="Find the categories").click()
    page.get_by_text("could not be used").click()
    expect(page.get_by_text("Skipped 1 file")).to_be_visible()

    sockets = psutil.Process(server.process.pid).net_connections()
    assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}


def test_a_project_from_an_uploaded_zip(page, server, few_images, tmp_path):
    (few_images / "boot").mkdir()
    shutil.move(few_images / "0000.png", few_images / "boot")
    archive = shutil.make_archive(tmp_path / "shoes", "zip", few_images)
    server.ncd("review")
    page.goto("/")
    page.get_by_text("Upload files").click()
    page.locator("input[type=file]").set_input_files(archive)
    page.get_by_role("combobox", name="Labels that you have already").click()
    page.get_by_text("Each subfolder is a class").click()
    expect(page.get_by_text("12 images: 1 labelled")).to_be_visible()
    page.get_by_role("button", name="Find the categories").click()
    page.get_by_label("Name of boot").wait_for()

    assert Project(server.data / "projects/shoes").export(tmp_path / "out", "folders") == 12


def test_a_job_outlives_a_reload_and_can_be_cancelled(app, project):
    go(app, "Train")
    app.get_by_text("Settings", exact=True).click()
    app.get_by_role("combobox", name="Backbone").click()
    app.get_by_role("option", name="timm/resnet50").click()
    app.get_by_role("button", name="Retrain").click()
    button(app, "Cancel").wait_for()
    app.reload()
    button(app, "Cancel").click()
    told(app, "Cancelled")
    assert len(project.runs()) == 1


def test_finer_clusters_and_back(app, project):
    app.get_by_role("slider").press("ArrowRight")
    expect(app.get_by_role("heading", name="6 new categories")).to_be_visible()
    assert len(project.runs()) == 1
    app.locator(".toolbar").get_by_role("button", name="Undo").click()
    expect(app.get_by_role("heading", name="5 new categories")).to_be_visible()
    app.get_by_role("slider").press("ArrowLeft")
    expect(app.get_by_role("heading", name="4 new categories")).to_be_visible()


def test_back_to_an_earlier_run(app, project):
    project.retrain(new_classes=6)
    go(app, "Train")
    expect(app.locator(".toolbar")).to_contain_text("0/6 new named")
    button(app, "Use this run").click()
    expect(app.locator(".toolbar")).to_contain_text("0/5 new named")


def test_names_stay_text_on_every_screen(app, server):
    text = "<b>x</b>![](/y)=\"'"
    name(app, "new-01", text)
    told(app, text)
    requested = []
    app.on("request", lambda request: requested.append(request.url))

    open_category(app, text)
    app.keyboard.press("g")
    expect(app.locator("dialog")).to_contain_text(text)
    app.keyboard.press("Escape")
    go(app, "Map")
    expect(app.locator(".annotation", has_text=text)).to_be_visible()
    go(app, "Export")
    with app.expect_download() as download:
        app.get_by_test_id("stDownloadButton").get_by_role("button").click()

    assert "<b>x</b>![](/y)" in download.value.path().read_text()
    assert f"{server.url}/y" not in requested
