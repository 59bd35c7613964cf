"""What the chat offers in place of the terminal: completion, images, cards, progress and ways back."""

import io
import re
import subprocess

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.browser.dashboard import (
    approval,
    button,
    choose,
    composer,
    group,
    items,
    queue,
    send,
    serious_violations,
    status,
)


def picture(name="shot.png"):
    Image.radial_gradient("L").resize((900, 500)).save(content := io.BytesIO(), "PNG")
    return {"name": name, "mimeType": "image/png", "buffer": content.getvalue()}


@pytest.fixture
def session(shared_roost, tmp_path):
    for name in ("my notes.md", "main.py", ".demo/commands/ship.md"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("---\ndescription: Ship the release\n---\nsay Shipped.")
    git = "git init -q && git add . && git -c user.name=a -c user.email=a@example.com commit -qm a"
    subprocess.run(git, shell=True, cwd=tmp_path, check=True)
    return shared_roost.new("demo", cwd=str(tmp_path))


@pytest.fixture
def page(shared_roost, session, open_page, phone):
    return open_page(shared_roost, f"/s/{session}", phone=phone)


def test_the_composer_completes_and_recalls(shared_roost, session, page, phone):
    box, keys = composer(page), page.keyboard
    option = page.get_by_role("option")
    box.press_sequentially("/")
    expect(option.last).to_have_text("/ship Ship the release")
    expect(box).to_have_role("combobox")
    assert not serious_violations(page)
    if phone:
        option.last.tap()
    else:
        keys.press("ArrowUp")
        keys.press("Enter")
    expect(box).to_have_value("/ship ")
    keys.press("Backspace")
    expect(option).to_have_count(1)
    button(page, "Send message").tap() if phone else keys.press("Enter")
    expect(items(page, "assistant")).to_have_text("Shipped.")

    held = []
    page.route("**/files?q=m", lambda route: held.append(route))
    with page.expect_request("**/files?q=m"):
        keys.type("say @m")
    keys.press("Enter")  # the list is not there yet
    keys.type("yn")
    expect(option).to_have_text(["my notes.md"])
    held[0].fulfill(json=["main.py"])
    keys.press("Tab")
    expect(box).to_have_value(said := 'say @"my notes.md" ')
    button(page, "Send message").click()
    expect(items(page, "assistant")).to_have_count(2)

    if phone:
        button(page, "Earlier messages").tap()
        button(page.get_by_role("dialog"), "/ship").tap()
        expect(box).to_have_value("/ship")
        return
    box.fill("two\nlines")
    keys.press("ArrowUp")
    assert box.evaluate("box => box.selectionStart") == len("two")
    keys.press("Home")
    for key, text in [("Up", said.strip()), ("Up", "/ship"), ("Down", said.strip()), ("Down", "two\nlines")]:
        keys.press(f"Arrow{key}")
        expect(box).to_have_value(text)
    keys.press("Control+Home")
    keys.press("ArrowUp")
    expect(box).to_have_value(said.strip())
    keys.type("!")
    page.reload()
    expect(box).to_have_value(f"{said.strip()}!")
    button(page, "Send message").click()
    expect(box).to_have_value("two\nlines")


def test_a_message_with_an_image_is_retried_and_forked(shared_roost, session, page, tmp_path):
    dialog, picker = page.get_by_role("dialog"), page.locator("input[type=file]")
    composer(page).fill(text := "say One.\nAttached file: /x")
    picker.set_input_files(picture() | {"buffer": b"no image"})
    expect(page.locator(".toast")).to_contain_text("cannot be read as an image")
    button(page, "Dismiss").click()
    picker.set_input_files([picture(), {"name": "log.txt", "mimeType": "text/plain", "buffer": b"log"}])
    expect(page.locator(".attachment")).to_have_count(2)
    button(page, "Send message").click()
    expect(items(page, "user")).to_have_text(f"{text}log.txt3 B")
    button(items(page, "user"), "Show shot.png").click()
    expect(dialog.get_by_role("img")).to_have_js_property("naturalWidth", 900)
    page.keyboard.press("Escape")

    send(page, f"hold {tmp_path / 'never'}")
    expect(items(page, "user")).to_have_count(2)
    button(items(page, "user").first, "Edit and retry").click()
    dialog.get_by_label("Message text").fill("say Two.")
    page.route("**/messages", lambda route: route.abort(), times=1)
    button(dialog, "Stop and retry").click()
    expect(dialog.get_by_role("alert")).to_contain_text("did not answer")
    page.reload()
    button(items(page, "user").first, "Edit and retry").click()
    expect(dialog).to_contain_text("Files are not rewound.")
    button(dialog, "Stop and retry").dblclick()
    expect(items(page, "assistant")).to_have_text([re.compile("^Two.")])
    expect(items(page, "user").get_by_role("img", name="shot.png")).to_have_js_property("naturalWidth", 400)
    assert not serious_violations(page)

    button(items(page, "user"), "Fork from here").click()
    dialog.get_by_label("Work in a new git worktree").check()
    button(dialog, "Fork").click()
    expect(composer(page)).to_have_value("say Two.")
    expect(page.locator(".composer .attachment")).to_have_count(2)
    assert shared_roost.client.session(page.url.rpartition("/")[2]).worktree


def test_progress_context_a_pending_model_and_cards(shared_roost, session, page, tmp_path):
    shared_roost.ask(session, "context 85")
    button(page, "Context: 85%").click()
    expect(page.get_by_role("dialog")).to_contain_text(re.compile("170k of 200k tokens.*5 hours.*Resets"))
    page.keyboard.press("Escape")

    shared_roost.ask(session, "todo Read, Write, Test")
    shared_roost.ask(session, "jobs 1")
    todos, tasks = group(page, "To-do list"), group(page, "In the background")
    expect(todos).to_contain_text("Write1 of 3")
    expect(tasks).to_contain_text("1 running · 2 ended · 1 failed")
    place = page.locator(".transcript").bounding_box()
    todos.get_by_role("button").click()
    expect(todos.get_by_role("listitem")).to_have_text(["ReadCompleted", "WriteIn progress", "TestTo do"])
    assert page.locator(".transcript").bounding_box() == place
    tasks.get_by_role("button").click()
    assert not serious_violations(page)
    page.keyboard.press("Escape")
    expect(tasks.get_by_role("list")).to_have_count(0)

    send(page, f"hold {tmp_path / 'go'}")
    expect(status(page)).to_have_text("Working")
    model = page.get_by_role("button", name="Model:")
    choose(page, model, shared_roost.client.session(session).models[-1].label)
    expect(model).to_have_accessible_name(re.compile("pending"))
    page.locator("input[type=file]").set_input_files(picture())
    send(page, "form")
    expect(queue(page).get_by_role("img", name="shot.png")).to_be_visible()
    (tmp_path / "go").touch()
    expect(model).not_to_have_accessible_name(re.compile("pending"))
    expect(button(approval(page), "Submit")).to_be_disabled()

    page.goto(f"{shared_roost.url}/inbox")
    approval(page).get_by_role("textbox").first.fill("Ada")
    approval(page).get_by_role("radio", name="Yes").check()
    assert not serious_violations(page)
    button(approval(page), "Submit").click()
    shared_roost.until(session, lambda: "Ada" in shared_roost.texts(session, "assistant")[-1])
    page.goto(f"{shared_roost.url}/s/{session}")
    send(page, "dialog")
    expect(status(page)).to_have_text("Needs a decision")
    approval(page).get_by_role("button").first.click()
    expect(approval(page)).to_have_count(0)
