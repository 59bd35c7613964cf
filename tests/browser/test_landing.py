"""From a set-up to a merged branch and the trash, in the dashboard."""

from pathlib import Path

from playwright.sync_api import expect

from tests.browser.dashboard import button, items, serious_violations
from tests.workspace.repository import Repository
from tests.workspace.test_landing import script


def test_work_is_committed_pushed_merged_discarded_and_restored(shared_roost, open_page, tmp_path):
    roost, repository = shared_roost, Repository.create(tmp_path / "shop", {"cart.py": "1\n"})
    (roost.user_home / ".gitconfig").write_text("[user]\nname = Me\nemail = me@example.org\n")
    session = roost.ask(roost.new("demo", cwd=str(repository.path), worktree=True), "say Ready.")
    page = open_page(roost, f"/s/{session.id}", phone=True)
    dialog = page.get_by_role("dialog")
    worktree = Repository(Path(session.worktree))
    worktree.write({"cart.py": "2\n", "notes.txt": "new\n"})
    repository.commit({"cart.py": "3\n"})
    repository.git("remote", "add", "origin", str(Repository.create(tmp_path / "remote").path))
    script(hook := repository.path / ".git/hooks/pre-commit", "echo 'cart.py:1: too short'; false")
    button(page, "Changes").click()
    button(page, "Commit…").click()
    page.get_by_label("Commit message").fill("Count to two")
    button(dialog, "Commit").click()
    expect(dialog.get_by_role("log")).to_have_text("cart.py:1: too short")
    assert not serious_violations(page)
    hook.unlink()
    button(dialog, "Cancel").click()
    button(page, "Merge…").click()
    button(dialog, "Commit and merge").dblclick()
    expect(dialog.get_by_role("alert").get_by_role("listitem")).to_have_text("cart.py")
    button(dialog, "Ask the agent to resolve").dblclick()
    expect(dialog.get_by_role("status")).to_contain_text("The agent was asked")
    roost.rest(session.id)
    assert len(roost.texts(session.id, "user")) == 2
    worktree.git("merge", "-X", "ours", "main")
    page.keyboard.press("Escape")
    button(page, "Push…").click()
    button(dialog, "Push").click()
    expect(dialog.get_by_role("status")).to_contain_text(f"Pushed {session.branch}")
    page.keyboard.press("Escape")
    button(page, "Merge…").click()
    page.get_by_label("Squash into one commit").check()
    button(dialog, "Merge").click()
    expect(dialog.get_by_role("status")).to_contain_text("Merged into main")
    assert repository.git("log", "-1", "--format=%s") == "Count to two"

    button(dialog, "Discard the worktree…").click()
    button(dialog, "Discard").click()
    expect(button(page, "Restore worktree")).to_be_visible()
    button(page, "Resume").click()
    button(dialog, "Restore and resume").click()
    assert roost.wait(session.id, "idle").worktree == session.worktree


def test_a_set_up_is_agreed_to_shown_live_and_tried_again_with_its_prompt(shared_roost, open_page, tmp_path):
    roost, go = shared_roost, tmp_path / "go"
    setup = f"echo '<b>Installing</b>'\nuntil [ -s {go} ]; do sleep .05; done\nexit $(cat {go})"
    repository = Repository.create(tmp_path / "shop", {"cart.py": "1\n", ".roost-setup": setup})
    page = open_page(roost, phone=True)
    dialog = page.get_by_role("dialog")
    button(page, "New session").first.click()
    button(dialog, "More").click()
    page.get_by_role("radio", name="Demo").check()
    page.get_by_label("Folder", exact=True).fill(str(repository.path))
    page.get_by_label("First message").fill("say Ready.")
    page.get_by_label("Work in a new git worktree").check()
    button(dialog, "Use this command").click()
    button(dialog, "Start").click()
    expect(dialog.get_by_role("log")).to_contain_text(")\n<b>Installing</b>")
    go.write_text("3")
    expect(dialog.get_by_role("alert")).to_contain_text("failed with status 3")
    go.write_text("0")
    button(dialog, "Start").click()
    expect(items(page, "assistant")).to_have_text("Ready.")
