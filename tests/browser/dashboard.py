"""The parts of the dashboard, found as a person or a screen reader finds them."""

from tests.rig.roost import CHECKOUT

AXE = CHECKOUT / "web/node_modules/axe-core/axe.min.js"


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def group(page, name):
    return page.get_by_role("region", name=name, exact=True)


def composer(within):
    """A text box, which is a combobox while it offers commands or files."""
    box, combobox = (within.get_by_role(role, name="Message", exact=True) for role in ("textbox", "combobox"))
    return box.or_(combobox)


def send(within, text):
    composer(within).fill(text)
    button(within, "Send message").or_(button(within, "Queue message")).click()


def chat(within):
    return within.get_by_role("log", name="Conversation")


def items(within, kind):
    return within.locator(f".item[data-kind={kind}]")


def queue(within):
    return within.get_by_role("region", name="Queue", exact=True)


def approval(within):
    return within.get_by_role("group", name="Approval:")


def status(within):
    return within.locator(".session-status").get_by_role("status")


def terminal(within):
    return within.locator(".xterm-rows")


def tabs(page, name="Tabs"):
    return page.get_by_role("list", name=name, exact=True).get_by_role("listitem")


def choose(page, menu, item):
    """Open a menu by its button, and pick from it."""
    menu.click()
    page.get_by_role("menu").get_by_text(item, exact=True).click()


def serious_violations(page):
    """What axe finds on the page as it is now, in the light scheme and in the dark."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.read_text())
    found = []
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        found += [
            f"{scheme}: {violation['id']}: {node['html'][:200]}: {node['failureSummary']}"
            for violation in page.evaluate("axe.run({resultTypes: ['violations']}).then(r => r.violations)")
            if violation["impact"] in ("serious", "critical")
            for node in violation["nodes"]
        ]
    return found
