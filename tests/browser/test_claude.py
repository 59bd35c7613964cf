"""The main job: real Claude Code on the scripted model, driven from the page."""

import os
import re
import signal

from playwright.sync_api import expect

from roost.terminal.folder import RuntimeFolder
from tests.browser.dashboard import approval, button, chat, composer, items, queue, send, status, terminal


def test_start_stream_approve_deny_and_answer_in_the_terminal(roost, open_page):
    page = open_page(roost)
    button(page, "New session").first.click()
    page.get_by_role("radio", name="Claude Code").check()
    page.get_by_label("Folder", exact=True).fill(str(roost.work))
    button(page, "Start").click()
    expect(page).to_have_url(re.compile("/s/"))
    expect(status(page)).to_have_text("Idle")

    send(page, "@@think pondering @@slow 8 @@sh touch made && echo done-$((6*7)) ;; @@say It is there.")
    expect(page.locator(".item[data-streaming]")).to_contain_text("line-00")
    expect(approval(page)).to_contain_text("touch made")
    expect(status(page)).to_have_text("Needs approval")
    assert not (roost.work / "made").exists()
    button(approval(page), "Allow").click()
    expect(items(page, "assistant")).to_have_text([re.compile("line-00.*line-07", re.S), "It is there."])
    assert (roost.work / "made").exists()
    expect(items(page, "user")).to_have_count(1)
    expect(items(page, "terminal")).to_have_text("done-42")
    expect(items(page, "thinking")).to_contain_text("pondering")

    button(page, "Activity").click()
    expect(items(page, "terminal").or_(items(page, "thinking"))).to_have_count(0)
    expect(items(page, "tool")).to_contain_text("Bash")

    send(page, "@@sh touch refused ;; @@say Understood.")
    approval(page).get_by_label("Reason for denying").fill("Not on a Friday")
    page.keyboard.press("Enter")
    expect(items(page, "assistant").last).to_have_text("Understood.")
    expect(items(page, "tool").last).to_contain_text("Denied")
    assert "Not on a Friday" in roost.model.conversation()
    assert not (roost.work / "refused").exists()

    send(page, "@@sh touch typed ;; @@say Typed.")
    button(page, "Terminal").click()
    expect(approval(page)).to_contain_text("touch typed")
    expect(terminal(page)).to_contain_text("Do you want to proceed?")

    def answered():
        # The agent ignores keys for a moment after it shows a dialog.
        page.keyboard.press("Enter")
        return (roost.work / "typed").exists()

    roost.until(page.url.rpartition("/")[2], answered)
    expect(approval(page)).to_have_count(0)


def test_the_queue_survives_a_reload_and_drains_with_no_browser(roost, open_page):
    session = roost.new("claude")
    page = open_page(roost, f"/s/{session}")
    send(page, "@@sh touch started; until [ -e released ]; do sleep 0.1; done ;; @@say Released.")
    button(approval(page), "Allow").click()
    expect(status(page)).to_have_text("Working")
    for text in ("first-waiting", "second-cancelled", "third-urgent", "fourth-waiting"):
        send(page, text)
    expect(queue(page)).to_contain_text("4 queued")

    page.reload()
    rows = queue(page).get_by_role("listitem")
    expect(rows).to_contain_text(["first", "second", "third", "fourth"])
    button(rows.filter(has_text="second"), "Cancel message").click()
    button(rows.filter(has_text="third"), "Send now").click()
    expect(rows.filter(has_text="third")).to_contain_text("With the agent")
    expect(rows).to_have_count(3)
    page.close()

    (roost.work / "released").touch()
    roost.wait(session, lambda now: now.state == "idle" and not now.queue_length and not now.sending)
    told = re.findall(r"\w+-(?:waiting|cancelled|urgent)", roost.model.conversation())
    assert told == ["third-urgent", "first-waiting", "fourth-waiting"]
    assert not roost.model.aborted

    page = open_page(roost, f"/s/{session}")
    expect(items(page, "user")).to_contain_text(["released", "third", "first", "fourth"])
    expect(items(page, "user")).to_have_count(4)
    expect(queue(page)).to_have_count(0)


def test_html_from_the_agent_stays_text(roost, open_page):
    session = roost.new("claude")
    page = open_page(roost, f"/s/{session}")
    html = '<img src=x onerror="document.title=1"> <script>document.title=1</script>'
    markdown = "![chart](http://localhost:1/a.png) [run](javascript:alert(1)) **bold** &amp;"
    send(page, f"@@say {html} and {markdown}\n\n```python\ndef f(): return '<b>'\n```")
    reply = items(page, "assistant")
    expect(reply.locator(".hljs-keyword")).to_have_text(["def", "return"])
    expect(reply).to_contain_text(f"{html} and [image: chart] run bold &")
    expect(reply.locator("strong")).to_have_text("bold")
    expect(chat(page).locator("img, script, a, b")).to_have_count(0)

    expect(status(page)).to_have_text("Idle")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    button(reply, "Copy code").click()
    expect(button(reply, "Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == "def f(): return '<b>'"


def crash_and_restart(roost, page):
    roost.kill()
    expect(page.get_by_text("Live sync is having trouble")).to_be_visible()
    roost.start()
    page.evaluate("dispatchEvent(new Event('online'))")  # spares the wait for the next retry
    expect(page.get_by_text("Live sync is having trouble")).to_have_count(0)


def test_the_page_tells_of_a_draft_a_killed_daemon_and_a_killed_holder(roost, open_page):
    session = roost.new("claude")
    pid, gate = roost.client.session(session).pid, roost.folder / "gate"
    page = open_page(roost, f"/s/{session}")
    roost.type(session, "half a thought")
    roost.wait_for_screen(session, "half a thought")
    send(page, f"@@say Asking. @@sh touch survived ;; @@hold {gate}")
    expect(queue(page).get_by_role("status")).to_contain_text("draft")
    roost.type(session, "\x15")
    expect(approval(page)).to_contain_text("touch survived")
    send(page, "@@say Afterwards.")
    expect(queue(page)).to_contain_text("1 queued")

    crash_and_restart(roost, page)
    page.reload()  # so that all it shows comes from the new daemon
    expect(queue(page)).to_contain_text("Afterwards")
    button(page, "Terminal").click()
    expect(terminal(page)).to_contain_text("Do you want to proceed?")
    button(approval(page), "Allow").click()
    button(page, "Chat").click()

    expect(page.locator(".item[data-streaming]")).to_contain_text("line-01")
    crash_and_restart(roost, page)
    expect(status(page)).to_have_text("Working")
    gate.touch()
    whole = re.compile(r"^(line-0\d of slow text\s*){3}Released.$")
    expect(items(page, "assistant")).to_have_text(["Asking.", whole, "Afterwards."])
    expect(items(page, "user")).to_have_count(2)
    assert roost.client.session(session).pid == pid and not roost.model.aborted
    assert "half a thought" not in roost.model.conversation()

    bystander = roost.new("demo")
    os.kill(RuntimeFolder(roost.home.runtimes / session).holder_pid(), signal.SIGKILL)
    expect(status(page)).to_have_text("Interrupted")
    assert roost.ask(bystander, "say Unharmed.").last_line == "Unharmed."
    button(page, "Resume").click()
    expect(status(page)).to_have_text("Idle")
    expect(composer(page)).to_be_editable()
    expect(items(page, "user")).to_have_count(2)
