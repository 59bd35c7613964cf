"""Reviewing the changes of a session on another machine, from a desk and a phone."""

import io
import re
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect

from tests.browser.dashboard import button, group, serious_violations
from tests.machines.pair import linked
from tests.workspace.repository import Repository
from tests.workspace.test_reviewing import work

CART = "".join(f"price_{number} = cost({number}, 'EUR')\n" for number in range(1, 81))


def picture(colour):
    Image.new("RGB", (160, 90), colour).save(content := io.BytesIO(), "PNG")
    return content.getvalue()


def test_a_far_sessions_changes_are_read_marked_and_commented_on(open_page, tmp_path):
    repository = Repository.create(tmp_path / "shop", {"src/cart.py": CART, "logo.png": picture("teal")})
    with linked("ssh", tmp_path / "pair") as pair:
        near, far = pair.near, pair.far
        session, rival = (
            far.new("demo", cwd=str(repository.path), worktree=True, name=name) for name in ("Dollars", "Yen")
        )
        work(
            far,
            session,
            {"src/cart.py": CART.replace("(40, 'EUR')", "(40, 'USD')"), "logo.png": picture("orange")},
        )
        work(far, session, {"메모.txt": "<b>new</b>"})
        work(far, rival, {"src/cart.py": CART.replace("(40, 'EUR')", "(40, 'JPY')")})
        near.wait(session, lambda now: now.overlaps)
        desk, phone = (open_page(near, f"/s/{session}", phone=phone) for phone in (False, True))
        for page in (desk, phone):
            expect(page.locator(".overlaps summary")).to_have_text(re.compile("Yen.*Would conflict"))
            button(page, "Changes").click()

        cart = group(desk, "src/cart.py")
        expect(cart.locator(".diff-code-insert .diff-code-edit")).to_have_text("USD")
        for image in group(desk, "logo.png").get_by_role("img").all():
            expect(image).to_have_js_property("naturalWidth", 160)
        button(desk, "Side by side").click()
        button(cart, "Comment on line 40").click()
        desk.keyboard.type("Why dollars?")
        desk.reload()
        button(cart, "Add comment").dblclick()
        expect(group(phone, "src/cart.py").get_by_role("article")).to_have_text("Why dollars?")
        assert not serious_violations(desk) + serious_violations(phone)
        button(cart, "Show 36 unchanged lines").click()
        expect(cart).to_contain_text("price_1 =")

        group(phone, "logo.png").get_by_label("Viewed").check()
        expect(group(desk, "logo.png").get_by_label("Viewed")).to_be_checked()
        button(phone, "Edit comment").click()
        phone.get_by_role("textbox", name="Comment").fill("Why not euros?")
        button(phone, "Save").click()
        expect(cart.get_by_role("article")).to_have_text("Why not euros?")
        button(desk, "All changes").click()
        desk.get_by_role("menuitemradio", name="Turn 2").click()
        expect(desk.locator(".changed-file")).to_have_text(re.compile("메모.txt.*<b>new</b>"))
        button(desk, "1 comment").click()
        button(desk, "Send to the agent").dblclick()
        expect(group(phone, "Comments")).to_have_count(0)
        far.rest(session)
        assert ["Why not euros?" in text for text in far.texts(session, "user")] == [False, False, True]

        Repository(Path(far.client.session(session).cwd)).write({f"many/{n:03}.py": CART for n in range(990)})
        button(phone, "Refresh").click()
        expect(group(phone, "Changes")).to_contain_text("993 files")
        assert phone.locator(".changed-file").count() < 20
        button(phone, "File list").click()
        phone.get_by_label("Filter files").fill("989")
        phone.get_by_role("navigation", name="Changed files").get_by_role("button").click()
        expect(group(phone, "many/989.py")).to_contain_text("price_80")
